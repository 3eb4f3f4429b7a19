//! What a plan keeps from frame to frame. The executor holds the pixels, so that it can put things right
//! after a seek, and after a change while the run is paused.

use super::planned::{Carried, History, Rhythm};
use super::{Place, Plan};
use crate::array::{self as np, Array};
use crate::frame::{ImageSpec, Value};
use crate::graph::node::{Kernel, Temporary};
use crate::{Error, Result};

/// The most histories and states of one node. The executor has one bit for each.
const MAX_KEPT: usize = 64;
/// The greatest age of an earlier frame.
const MAX_AGE: usize = 4096;
/// An expression may be only so deep, so a larger stack is joined from parts of this many frames.
const FRAMES_PER_PART: usize = 256;

/// How an image that each frame leaves for the next starts, and how long it matters. See [`Plan::state`].
#[derive(Clone, Debug)]
#[must_use]
pub struct State {
    spec: ImageSpec,
    first: Option<Place>,
    warm_up: Option<u64>,
    key: Value,
}

impl State {
    /// A state that the first frame finds equal to `first`, such as that frame itself.
    pub fn new(first: Temporary) -> Self {
        Self { first: Some(first.place), ..Self::zeros(first.spec) }
    }

    /// A state that the first frame finds filled with zeros.
    pub fn zeros(spec: ImageSpec) -> Self {
        Self { spec, first: None, warm_up: None, key: Value::Unset }
    }

    /// Says that only so many earlier frames matter to the state.
    ///
    /// The graph then rebuilds it from those after a seek, and after a change while paused. Without this,
    /// a seek starts it afresh, and such a change computes only the last frame again.
    pub fn lasting(self, frames: u64) -> Self {
        Self { warm_up: Some(frames), ..self }
    }

    /// Starts the state afresh whenever `key` changes, such as the place that a trace is taken from.
    /// Otherwise it outlives changes of parameters, unless its size or type changes.
    pub fn tied_to(self, key: impl Into<Value>) -> Self {
        Self { key: key.into(), ..self }
    }
}

impl Plan {
    /// The image that the frame before gave to [`Plan::keep`]. Without a call of that, it stays as it starts.
    ///
    /// ```
    /// use cineflow::graph::State;
    /// use cineflow::{FilterPorts, Image, Kernel, Plan, Process, Result};
    ///
    /// struct Peak;
    ///
    /// impl Process for Peak {
    ///     type Ports = FilterPorts<Image>;
    ///
    ///     fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
    ///         let now = plan.image(ports.input)?;
    ///         let before = plan.state(State::new(now))?;
    ///         let kernel = Kernel::pixel("fn pixel(a: f32, b: f32) -> f32 { return max(a, b); }");
    ///         let peak = plan.temporary(now.spec(), kernel.bind("a", now).bind("b", before))?;
    ///         plan.keep(before, peak)?;
    ///         plan.send(ports.output, peak)
    ///     }
    /// }
    /// ```
    pub fn state(&mut self, state: State) -> Result<Temporary> {
        self.check_room()?;
        let State { spec, first, warm_up, key } = state;
        let first = match first {
            Some(first) => self.check_place(first)?,
            None => {
                let zeros = Kernel::pixel("fn pixel() -> output_float { return output_float(); }");
                self.temporary(spec, zeros)?.place
            }
        };
        let place = Place::State(self.planned.states.len());
        self.planned.states.push(Carried { spec, first, next: place, warm_up, key });
        Ok(Temporary { place, spec })
    }

    /// Says that the next frame finds `next` in `state`, which came from [`Plan::state`].
    pub fn keep(&mut self, state: Temporary, next: Temporary) -> Result<()> {
        let next_place = self.check_place(next.place)?;
        let Place::State(index) = self.check_place(state.place)? else {
            return Err(Error::contract(
                "it kept an image in what is no state; give `keep` the result of `Plan::state`",
            ));
        };
        let state = &mut self.planned.states[index];
        if state.spec.layout() != next.spec.layout() {
            return Err(Error::contract(format!(
                "it kept an image of {} in a state of {}; give both one size and type",
                next.spec, state.spec
            )));
        }
        state.next = next_place;
        Ok(())
    }

    /// What `image` was `age` frames ago, up to 4,096. The first frame stands in for those before it.
    ///
    /// The frames are shared, not copied. Those of another size or type are forgotten.
    pub fn earlier(&mut self, image: Temporary, age: usize) -> Result<Temporary> {
        let history = self.history_of(image, age)?;
        Ok(if age == 0 { image } else { Temporary { place: Place::Earlier { history, age }, ..image } })
    }

    /// The latest `frames` versions of `image` as one volume, oldest first.
    ///
    /// The node then gives results only when it has that many, and from there on at every `step`th frame. Its
    /// states move on only then, and the other frames count as skipped. The frames must come in a row, so
    /// the count starts afresh after a lost one. A run that ends without any result fails.
    pub fn gather(&mut self, image: Temporary, frames: usize, step: usize) -> Result<Temporary> {
        if frames == 0 || step == 0 {
            return Err(Error::contract("it gathers no frames, or with a step of 0; make both at least 1"));
        }
        let history = self.history_of(image, frames - 1)?;
        if self.planned.rhythm.is_some_and(|known| (known.frames, known.step) != (frames, step)) {
            return Err(Error::contract(
                "it gathers at two paces; give each `gather` the same frames and step",
            ));
        }
        self.planned.rhythm = Some(Rhythm { history, frames, step });
        let stack = image.spec.with_depth(image.spec.extent()[2].saturating_mul(frames));
        crate::Gpu::current()?.check_fits(stack.bytes())?;
        if frames == 1 {
            return Ok(image.viewed(stack));
        }
        let row = |age: usize| {
            let earlier = self.earlier(image, age)?;
            self.array_of(earlier).reshape(&[-1])
        };
        let rows = (0..frames).rev().map(row).collect::<Result<Vec<Array>>>()?;
        let parts = rows.chunks(FRAMES_PER_PART).map(|rows| np::concatenate(rows, 0));
        let whole = match <[Array; 1]>::try_from(parts.collect::<Result<Vec<_>>>()?) {
            Ok([only]) => only,
            Err(parts) => np::concatenate(parts, 0)?,
        };
        self.temporary_array(stack, whole)
    }

    /// The index of the history of `image`, which then reaches back at least `age` frames.
    fn history_of(&mut self, image: Temporary, age: usize) -> Result<usize> {
        if age > MAX_AGE {
            return Err(Error::too_large(format!(
                "it looks {age} frames back, over the limit of {MAX_AGE}; sum older frames up in a `State`"
            )));
        }
        let place = self.check_place(image.place)?;
        let known = self.planned.histories.iter().position(|history| history.place == place);
        let index = known.unwrap_or(self.planned.histories.len());
        if known.is_none() {
            self.check_room()?;
            self.planned.histories.push(History { place, spec: image.spec, length: 0 });
        }
        let history = &mut self.planned.histories[index];
        history.length = history.length.max(age);
        Ok(index)
    }

    fn check_room(&self) -> Result<()> {
        if self.planned.histories.len() + self.planned.states.len() == MAX_KEPT {
            return Err(Error::too_large(format!(
                "its plan keeps over {MAX_KEPT} images between frames; stack them in a volume"
            )));
        }
        Ok(())
    }
}
