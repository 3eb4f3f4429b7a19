use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::input_axes::Role;
use super::loaded::{Predicted, predict};
use super::{Activation, network_node};
use crate::{DType, Description, Error, FilterPorts, Image, Measurements, Plan, Process, Result, Value};

/// The column that names the class with the highest score.
const BEST: &str = "best";
const MAX_CLASSES: usize = 1 << 15;
const MAX_FILE_BYTES: u64 = 16 << 20;

network_node! {
    /// Scores each frame with an ONNX model.
    ///
    /// Each frame gives one row, with a column for each class. If there are several, the column `best` then names the
    /// one with the highest score. `docs/networks.md` says how frames are fed.
    ///
    /// ```
    /// let views = cineflow::Classify::new("views.onnx").labels("A2C,A4C,PLAX".into());
    /// ```
    #[step("classify", example = "classify:model=assets/models/ventricle.onnx,output=shares,labels=other,ventricle")]
    pub struct Classify {
        /// The name of each class, parted by commas; else they are `class_0`, `class_1` and so on.
        pub labels: String,
        /// A text file with the name of each class on a line, in place of `labels`.
        pub labels_file: PathBuf,
        /// What is applied to the scores first.
        pub activation: Activation = Activation::None,
        /// The model's output that has the scores; else its first.
        pub output: String,
    }
}

fn lines_of(path: &Path) -> Result<Vec<String>> {
    let facts = path.metadata().map_err(Error::reading(path))?;
    if !facts.is_file() || facts.len() > MAX_FILE_BYTES {
        return Err(Error::file(
            path,
            "it is no text file of up to 16 MiB; name one with a class on each line",
        ));
    }
    let bytes = std::fs::read(path).map_err(Error::reading(path))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Error::file(path, "it is not Unicode text; save it as UTF-8"));
    }
    // A spreadsheet ends a line with a separator for each empty cell, and quotes a name that has one.
    let name = |line: &str| {
        let line = line.trim_end_matches([',', ';', '\t', ' ']);
        let quoted = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
        quoted.map_or(line.into(), |name| name.replace("\"\"", "\""))
    };
    Ok(text.split(['\r', '\n']).map(name).collect())
}

impl Classify {
    /// The name of each of so many classes.
    fn names(&self, count: usize) -> Result<Vec<String>> {
        let given = match (&self.labels, &self.labels_file) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("it has both `labels` and `labels-file`; give one of them"));
            }
            (Some(labels), None) => labels.split(',').map(String::from).collect(),
            (None, Some(path)) => lines_of(path)?,
            (None, None) => (0..count).map(|class| format!("class_{class}")).collect(),
        };
        let names = Vec::from_iter(given.iter().map(|name| name.trim()).filter(|name| !name.is_empty()));
        if names.len() != count {
            return Err(Error::invalid(format!(
                "there are {} labels, but the model gives {count} scores; give one for each",
                names.len()
            )));
        }
        // ImageNet has two classes named `crane`, and a table needs two names.
        let mut taken = HashSet::from([BEST.to_string()]);
        let unique = |(class, name): (usize, &str)| {
            let mut name = name.to_string();
            while !taken.insert(name.clone()) {
                name += &format!("_{class}");
            }
            name
        };
        Ok(names.into_iter().enumerate().map(unique).collect())
    }
}

impl Process for Classify {
    type Ports = FilterPorts<Image, Measurements>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let session = self.loaded.session(self.model.as_deref(), self.engine)?;
        let Predicted { fed, prediction, is_of_probabilities, is_of_classes } =
            predict(plan, ports.input, &session, &self.feeding(), self.output.as_deref())?;
        let (shape, batches) = (prediction.shape(), fed.axes.fixed(Role::Batch).unwrap_or(1));
        let count = shape.iter().product::<usize>() / batches;
        if !(1..=MAX_CLASSES).contains(&count) || (count > 1 && !shape.contains(&count)) {
            let problem = format!(
                "its output has the shape {shape:?}, which is not one row of up to {MAX_CLASSES} scores; name another with `output`, or use `segment` or `network`"
            );
            return Err(Error::file(session.model().path(), problem));
        }
        if is_of_classes {
            let problem = "it gives the number of a class and no scores; export it without its last `ArgMax`, or use `network`";
            return Err(Error::file(session.model().path(), problem));
        }
        self.activation.check(count)?;
        let (names, activation) = (self.names(count)?, self.activation);
        self.loaded.tell(plan, prediction.engine(), &(fed.account + activation.advice(is_of_probabilities)));
        prediction.read_back(plan, ports.output, move |output| {
            let mut scores = output.astype(DType::F32)?.read::<f32>()?.to_vec();
            scores.truncate(count);
            activation.apply(&mut scores);
            let known = scores.iter().zip(&names).filter(|(score, _)| !score.is_nan());
            let best = known.reduce(|best, other| if other.0 > best.0 { other } else { best });
            let cells = scores.iter().copied().map(Value::decimal);
            let best = (count > 1).then(|| best.map_or(Value::Unset, |(_, name)| name.as_str().into()));
            let mut table =
                Measurements::new(names.iter().map(String::as_str).chain(best.is_some().then_some(BEST)));
            table.push(cells.chain(best))?;
            Ok(table)
        })
    }
}
