//! The trait of every node that has inputs.

use super::{Context, Description, Plan, PortList, Ports};
use crate::{Error, Result};

/// A filter or a sink.
///
/// A GPU node implements only [`Process::plan`], and says there how each output is made and what is kept
/// between frames. The graph then does that for every frame, fused with the node's neighbors. A sink, or a
/// node that works on the CPU, implements [`Process::process`].
///
/// ```
/// use cineflow::{FilterPorts, Image, Kernel, Plan, Process, Result};
///
/// struct Halve;
///
/// impl Process for Halve {
///     type Ports = FilterPorts<Image>;
///
///     fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
///         let kernel = Kernel::pixel("fn pixel(v: v_float) -> output_float { return v / 2; }");
///         plan.compute(ports.output, plan.spec(ports.input)?, kernel.bind("v", ports.input))
///     }
/// }
///
/// let halved = cineflow::apply(Halve, Image::from_vec(2, 1, vec![10u8, 200])?)?;
/// assert_eq!(*halved.read::<u8>()?, [5, 100]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[allow(unused_variables, reason = "the names document the default methods")]
pub trait Process: Sized + Send + 'static {
    /// The node's inputs and outputs. A node with no outputs is a sink.
    type Ports: Ports;

    /// Gives the node's name, help and parameters.
    fn describe(&self) -> Description<Self> {
        Description::default()
    }

    /// Fits the node to settings that decide what ports or parameters it has, such as a file that names them.
    ///
    /// It is called when the node is added, and again once a step or a pipeline file has set the parameters that are
    /// [`shaping`](Description::shaping). Each time, `list` has only the declared `ports`, and the node keeps
    /// those that it adds. [`Process::describe`] is then asked again. A later change of a setting changes no ports.
    /// While such a setting is still unset, it must not fail.
    fn adapt(&mut self, list: &mut PortList, ports: Self::Ports) -> Result<()> {
        Ok(())
    }

    /// Checks the inputs and works out the outputs.
    ///
    /// Called before the first frame, and again when an input's spec or a parameter changes.
    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        Ok(())
    }

    /// Handles one frame. It is not called if the plan makes an output.
    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_awaited {
            return Err(Error::contract(
                "nothing makes its outputs; make them in `Process::plan`, or implement `Process::process`",
            ));
        }
        Ok(())
    }

    /// Sends the result of all frames so far, for a node that [`sums_up`](Description::sums_up). It has no inputs.
    ///
    /// It is called at the end of the stream, also when a live one is stopped. If a view or another sink that
    /// [`watches`](Description::watches) follows, it is called after each frame too; see [`Context::is_interim`]. A
    /// live stream whose sum goes to a file has one such call at its start.
    fn sum_up(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        Ok(())
    }

    /// Forgets the earlier frames that `process` has kept, because the run has sought to another place.
    fn reset(&mut self) {}

    /// How many earlier frames `process` needs after a seek, to warm up on. Sinks do not get them.
    fn history(&self) -> u64 {
        0
    }

    /// Called once as the run ends, also after a stop or, with `has_failed`, an error anywhere.
    fn finish(&mut self, has_failed: bool) -> Result<()> {
        Ok(())
    }

    /// Copies of a stateless CPU node, each to work on another frame at the same time.
    /// Frames still leave in order.
    fn helpers(&self) -> Vec<Self> {
        Vec::new()
    }
}
