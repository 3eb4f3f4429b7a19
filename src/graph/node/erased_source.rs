//! Sources without their types, as the scheduler holds them.

use super::{NodeInfo, Source, SourceContext, caught};
use crate::Result;
use crate::frame::{Frame, Kind, Payload};

pub(crate) trait AnySource: Send {
    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Payload>>>;
    fn seek(&mut self, index: u64) -> Result<()>;
}

impl NodeInfo {
    pub(crate) fn of_source(source: &impl Source) -> Self {
        source.describe().info
    }
}

impl<S: Source> AnySource for S {
    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Payload>>> {
        caught(|| Ok(Source::next(self, context)?.map(|frame| frame.map(Kind::into_payload))))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        caught(|| Source::seek(self, index))
    }
}
