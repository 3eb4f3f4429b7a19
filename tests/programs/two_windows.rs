//! Opens one window after another, or uses windows as its argument says.
//!
//! Windows need a main thread, which a `#[test]` does not get.

use cineflow::*;

fn gray() -> Generate<Image> {
    Generate::new(|_| Image::from_vec(1, 1, vec![64u8]).map(Some)).length(1)
}

ports! {
    struct SumPorts {
        input: Input<Image>,
        output: Output<Image>,
        table: Output<Measurements>,
    }
}

/// Adds all the numbers of its parameters to each pixel, and measures the first pixel of its input.
struct Sum {
    point: [f64; 2],
    terms: Vec<f64>,
}

impl Process for Sum {
    type Ports = SumPorts;

    fn describe(&self) -> Description<Self> {
        Description::default()
            .parameter(Parameter::new("point", "", |node: &mut Self| &mut node.point))
            .parameter(Parameter::new("terms", "", |node: &mut Self| &mut node.terms))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let sum: f64 = self.point.iter().chain(&self.terms).sum();
        let kernel =
            Kernel::pixel("fn pixel(v: f32) -> f32 { return v + params.sum; }").parameter("sum", sum as f32);
        let image = plan.image(ports.input)?;
        plan.read_back(ports.table, &[image], |images| {
            let mut table = Measurements::new(["first"]);
            table.push(vec![f64::from(images[0].read::<u8>()?[0]).into()]).map(|()| table)
        })?;
        plan.compute(ports.output, plan.spec(ports.input)?, kernel.bind("v", ports.input))
    }
}

/// Doubles each pixel, on the host.
struct Double;

impl Process for Double {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let image = plan.image(ports.input)?;
        plan.read_back(ports.output, &[image], |images| {
            eprintln!("doubling");
            Image::from_vec(1, 1, vec![2 * images[0].read::<u8>()?[0]])
        })
    }
}

/// Sends the last frame of every three.
struct EveryThird;

impl Process for EveryThird {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let stack = plan.gather(plan.image(ports.input)?, 3, 3)?;
        let kernel = Kernel::pixel("fn pixel(at: vec3i) -> f32 { return sample_stack(vec3(at.xy, 2)); }");
        plan.compute(ports.output, plan.spec(ports.input)?, kernel.bind("stack", stack))
    }
}

/// Shows the source of five frames, from 10 to 50, beside nodes whose outputs nothing takes.
fn hidden_branch() -> Result<()> {
    let mut graph = Graph::new();
    let frames = Generate::new(|index| Image::from_vec(1, 1, vec![10 + 10 * index as u8]).map(Some));
    let source = graph.add(frames.length(5));
    let branch = graph.add(EveryThird.then(Invert::default()).then(Gamma::new(8.0)).then(Double));
    graph.connect(source.output, branch.input)?;
    Viewer::new().size(910, 688).view(View::new([Layer::new(source.output)])).show(&mut graph)?;
    graph.run().map(drop)
}

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("own-loop") => {
            let _own = winit::event_loop::EventLoop::new().map_err(cineflow::Error::other)?;
            gray().then(Window::new()).run()?;
        }
        Some("never-wait") => drop(gray().then(Window::new()).start()?),
        Some("wait-late") => {
            let running = gray().then(Window::new().close_at_end()).start()?;
            // The test closes the input when it has read the notice.
            std::io::stdin().read_line(&mut String::new())?;
            running.wait()?;
        }
        Some("after-another-thread") => {
            assert!(!std::thread::spawn(Window::is_available).join().unwrap_or(true));
            gray().then(Window::new().close_at_end()).run()?;
        }
        Some("viewer-in-a-chain") => drop(gray().then(Gamma::new(0.5)).then(Viewer::new()).run()?),
        Some("lists") => {
            let (frames, sum) = (gray().length(20), Sum { point: [1.0, 2.0], terms: vec![4.0] });
            frames.then(sum).then(Viewer::new().size(910, 688)).run()?;
        }
        Some("hidden-branch") => hidden_branch()?,
        Some("ecg") => drop(SimulatedHeart::new().looping().with_ecg().then(Viewer::new()).run()?),
        _ => {
            for (title, background) in [("first", Color::rgb(10, 60, 128)), ("second", Color::WHITE)] {
                let ramp =
                    Generate::new(|_| Image::from_vec(256, 1, (0..=255u8).collect()).map(Some)).length(1);
                ramp.then(Window::new().title(title).size(256, 3).background(background)).run()?;
            }
        }
    }
    Ok(())
}
