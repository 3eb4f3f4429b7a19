//! The model that a node keeps from plan to plan.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::feeding::{Fed, Feeding};
use crate::network::{Engine, Model, Prediction, Session};
use crate::{Error, Input, Plan, Result};

#[derive(Default)]
pub(super) struct Loaded {
    model: Option<Model>,
    /// When each of its files was last changed.
    saved: Vec<Option<SystemTime>>,
    session: Option<Arc<Session>>,
    /// The note that the user was given last.
    told: String,
}

/// One output of a model that takes one frame.
pub(super) struct Predicted {
    pub fed: Fed,
    pub prediction: Prediction,
    /// A softmax or a sigmoid makes the output.
    pub is_of_probabilities: bool,
    /// The model has chosen the classes already.
    pub is_of_classes: bool,
}

impl Loaded {
    pub fn of(model: &Model) -> Self {
        Self { model: Some(model.clone()), ..Self::default() }
    }

    /// Reads the model, unless it has that one and none of its files has been saved since.
    pub fn session(&mut self, path: Option<&Path>, engine: Engine) -> Result<Arc<Session>> {
        let is_current = |model: &Model| {
            // A model whose file is gone goes on running.
            path.is_none_or(|path| path == model.path() && (!path.exists() || saved(model) == self.saved))
        };
        let model = match (&self.model, path) {
            (Some(model), _) if is_current(model) => model,
            (_, Some(path)) => {
                let model = Model::open(path)?;
                *self = Self { saved: saved(&model), ..Self::default() };
                self.model.insert(model)
            }
            _ => return Err(Error::invalid("it has no model; name an ONNX file with `model=FILE`")),
        };
        self.session.take_if(|session| session.engine() != engine);
        Ok(self.session.get_or_insert_with(|| Arc::new(Session::new(model, engine))).clone())
    }

    /// Says how the model is fed and run, since a wrong scale shows nowhere else. It does not repeat itself.
    pub fn tell(&mut self, plan: &Plan, engine: Engine, account: &str) {
        let engine = if engine == Engine::Cpu { "ONNX Runtime" } else { "our own engine" };
        let path = self.model.as_ref().map(|model| model.path().display().to_string()).unwrap_or_default();
        let note = format!("`{path}` runs on {engine}. {account}");
        if note != self.told {
            plan.notice(&note);
            self.told = note;
        }
    }
}

fn saved(model: &Model) -> Vec<Option<SystemTime>> {
    let files = model.external_files().iter().map(PathBuf::as_path).chain([model.path()]);
    files.map(|file| file.metadata().ok()?.modified().ok()).collect()
}

pub(super) fn external_files(model: &Path) -> Vec<PathBuf> {
    Model::open(model).map(|model| model.external_files().to_vec()).unwrap_or_default()
}

/// Feeds a model its one input, and gives the output of this name, or else the first.
pub(super) fn predict<K>(
    plan: &mut Plan,
    input: Input<K>,
    session: &Session,
    feeding: &Feeding,
    output: Option<&str>,
) -> Result<Predicted> {
    let model = session.model();
    let [info] = model.inputs() else {
        let problem = format!(
            "it has {} inputs, where this node feeds one; use the node `network`",
            model.inputs().len()
        );
        return Err(Error::file(model.path(), problem));
    };
    let index = output.map_or(Ok(0), |name| model.output_index(name))?;
    let fed = feeding.feed(plan, input.cast(), model, info)?;
    let prediction = session.plan(plan, std::slice::from_ref(&fed.array))?.swap_remove(index);
    let output = &model.outputs()[index];
    let (is_of_probabilities, is_of_classes) =
        (model.gives_probabilities(output), model.gives_classes(output));
    Ok(Predicted { fed, prediction, is_of_probabilities, is_of_classes })
}
