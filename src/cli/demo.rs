//! The command `demo`, which needs no file and no display.

use super::arguments::{Choice, Demo, Described, Input, Run};
use super::{Failure, play, sinks};
use crate::pipeline::SourceOptions;
use crate::{ChannelData, Registry};

const PICTURES: &str = "cineflow-demo/simulated_##.png";

pub(super) fn demo(demo: &Demo, registry: &Registry) -> Result<(), Failure> {
    let described = described(demo, registry);
    let mut options = demo.options.clone();
    let is_watched = options.output.is_none() && sinks::has_display();
    let is_measured = play::open(&described, SourceOptions::default(), registry)?.0.is_tabular();
    let writes_pictures = options.output.is_none() && !is_watched && !is_measured;
    options.output = options.output.or(writes_pictures.then(|| PICTURES.into()));
    let is_looping = options.frames.is_some() || (is_watched && !(is_measured && options.plain));
    let run = Run { described, is_looping, options };
    if demo.steps.is_empty() { play_the_usual(&run, registry) } else { play::run(&run, registry) }?;
    if writes_pictures {
        let pictures = std::path::absolute(PICTURES).unwrap_or(PICTURES.into());
        crate::notice(format_args!(
            "there is no display, so the simulated frames were written to `{}`",
            pictures.display()
        ));
    }
    Ok(())
}

/// Puts the simulation that suits the first step before the user's steps.
fn described(demo: &Demo, registry: &Registry) -> Described {
    let steps =
        if demo.steps.is_empty() { vec!["colormap:name=red-blue".into()] } else { demo.steps.clone() };
    let is_raw = registry.takes::<ChannelData>(steps[0].split(':').next().unwrap_or_default());
    let input = Input {
        input: if is_raw { "simulated:vessel" } else { "simulated:heart" }.into(),
        slices: false,
        volume: false,
        choice: Choice::default(),
    };
    Described { input, steps, variables: Vec::new(), from: None, lead: None }
}

/// Plays the heart in color, and outlines its ventricle with the built-in network.
#[cfg(feature = "network")]
fn play_the_usual(run: &Run, registry: &Registry) -> Result<(), Failure> {
    let bytes = include_bytes!("../../assets/models/ventricle.onnx");
    let model = crate::network::Model::from_bytes("ventricle.onnx", bytes)?;
    let mut registry = registry.clone();
    registry.register(move || crate::Segment::of(&model));
    let file = crate::PipelineFile::from_text("demo.toml", include_str!("demo.toml"));
    let pipeline = file.build(&registry, &play::source_options(run, &registry))?;
    crate::notice(format_args!(
        "the network that outlines the ventricle knows only the simulation, and no real heart"
    ));
    play::play(pipeline, &run.options, &run.described.input.input, None, &registry)
}

/// Plays the heart in color.
#[cfg(not(feature = "network"))]
fn play_the_usual(run: &Run, registry: &Registry) -> Result<(), Failure> {
    play::run(run, registry)
}
