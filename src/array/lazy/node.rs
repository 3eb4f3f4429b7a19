//! A run of elements that is stored, or the work that will make it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::array::shape::checked_size;
use crate::array::view::View;
use crate::array::{Array, DType};
use crate::gpu::{Gpu, Storage};
use crate::kernel::{Call, Reach, check_elements, inlined_tokens};
use crate::{Error, Result};

/// A longer chain is computed at once, so that a loop which never reads holds few inputs alive.
const MAX_DEPTH: usize = 48;
/// The body of a graph's node cannot be computed early, so this limit bounds the recursion that drops it.
const MAX_TRACED_DEPTH: usize = 1000;
/// The longest code that is copied into each of many loads. It is enough for arithmetic and a conversion, but
/// not for `exp` or random numbers.
const MAX_COPIED_TOKENS: usize = 830;

/// A plan's number, and that of one of its arrays.
pub(crate) type Placeholder = (u64, usize);

/// The elements behind one or more arrays.
pub(crate) struct Node {
    /// A number that no other node has, and that is greater than those of its inputs.
    pub(super) id: u64,
    pub(super) dtype: DType,
    pub(super) len: usize,
    /// The length of the longest chain of unfinished work that leads to it.
    depth: usize,
    /// How many tokens of code the element-wise work behind it makes, while that is not done.
    inlined_tokens: usize,
    /// Whether it depends on a placeholder, and so has values only in a running graph.
    pub(super) is_traced: bool,
    /// Whether it is made from its index and a few numbers, which is cheaper than loading it.
    pub(super) is_trivial: bool,
    stored: OnceLock<Arc<Storage>>,
    /// The work that makes it. This is dropped once the node is stored, which frees its inputs.
    pending: Mutex<Option<Arc<Pending>>>,
}

/// Work that has yet to be done, with the device that is to do it.
pub(super) struct Pending {
    pub gpu: Option<Gpu>,
    pub inputs: Vec<Array>,
    pub work: Work,
}

pub(super) enum Work {
    /// A function of the index and of one element of each input that has the node's shape.
    Map(Function),
    /// The element of the first input that lies `stride` times the second input further on.
    Gather { stride: isize },
    /// An entry point over packed inputs, with its name for profilers and errors.
    Kernel { call: Call, label: &'static str },
    /// The images that will reach a node, which have no values yet.
    Placeholder(Placeholder),
}

/// The WGSL function that makes one element of a [`Work::Map`].
pub(super) struct Function {
    /// All of its WGSL after the name.
    pub text: String,
    /// A user's declarations, which it calls.
    pub snippet: Option<Snippet>,
    /// What the snippet calls the node's last inputs, which it reads as it likes.
    pub tables: Vec<String>,
    /// How many tokens of code a driver makes of it.
    pub inlined_tokens: usize,
}

/// A user's declarations, which are known to compile.
#[derive(Clone)]
pub(crate) struct Snippet {
    pub text: Arc<str>,
    /// The start of every name that it declares. No other snippet has the same.
    pub prefix: Arc<str>,
    /// How many tokens of code a driver makes of it.
    pub inlined_tokens: usize,
}

impl Snippet {
    pub fn new(text: &str, prefix: &str) -> Self {
        Self { text: text.into(), prefix: prefix.into(), inlined_tokens: inlined_tokens(text) }
    }
}

impl Node {
    fn new(dtype: DType, len: usize) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            dtype,
            len,
            depth: 0,
            inlined_tokens: 0,
            is_traced: false,
            is_trivial: false,
            stored: OnceLock::new(),
            pending: Mutex::new(None),
        }
    }

    pub fn stored(storage: Arc<Storage>, dtype: DType) -> Arc<Self> {
        let len = storage.len() / dtype.size();
        Arc::new(Self { stored: storage.into(), ..Self::new(dtype, len) })
    }

    pub fn bytes(&self) -> usize {
        self.len * self.dtype.size()
    }

    pub fn if_stored(&self) -> Option<&Arc<Storage>> {
        self.stored.get()
    }

    /// Gives the storage, if nothing else can see it or needs to compute it again.
    pub fn exclusive_storage(self: &mut Arc<Self>) -> Option<&mut Arc<Storage>> {
        let node = Arc::get_mut(self).filter(|node| !node.is_trivial)?;
        node.stored.get_mut().filter(|storage| Arc::strong_count(storage) == 1)
    }

    pub(super) fn pending(&self) -> Option<Arc<Pending>> {
        self.pending.lock().clone()
    }

    pub(super) fn store(&self, storage: Arc<Storage>) -> &Arc<Storage> {
        let stored = self.stored.get_or_init(|| storage);
        if !self.is_trivial {
            let _inputs = self.pending.lock().take();
        }
        stored
    }
}

impl Array {
    /// Makes an array that stands for the images that will reach an input.
    pub(crate) fn placeholder(placeholder: Placeholder, shape: &[usize], dtype: DType) -> Self {
        let pending = Pending { gpu: None, inputs: Vec::new(), work: Work::Placeholder(placeholder) };
        let node = Node {
            is_traced: true,
            pending: Mutex::new(Some(Arc::new(pending))),
            ..Node::new(dtype, shape.iter().product())
        };
        Self { node: Arc::new(node), view: View::packed(shape), dtype }
    }

    /// Gives the array that `work` will make of `inputs` on the current device.
    pub(super) fn lazy(
        work: Work,
        inputs: Vec<Self>,
        shape: &[usize],
        dtype: DType,
        is_cheap: bool,
    ) -> Result<Self> {
        let len = checked_size(shape)?;
        if len == 0 {
            return Ok(Self::on_host(Vec::<u64>::new(), shape, dtype));
        }
        check_elements(len)?;
        let unfinished = inputs.iter().filter(|input| input.node.stored.get().is_none());
        let inlined_tokens = match &work {
            Work::Map(function) => unfinished
                .clone()
                .fold(function.inlined_tokens, |sum, input| sum.saturating_add(input.node.inlined_tokens)),
            _ => 0,
        };
        let depth = 1 + unfinished.map(|input| input.node.depth).max().unwrap_or(0);
        let is_traced = inputs.iter().any(Self::is_traced);
        if is_traced && depth > MAX_TRACED_DEPTH {
            return Err(Error::too_large(format!(
                "the expression is more than {MAX_TRACED_DEPTH} operations deep; split it over several nodes"
            )));
        }
        let is_free = |input: &Self| input.is_trivial() || input.constant().is_some();
        let node = Arc::new(Node {
            depth,
            inlined_tokens,
            is_traced,
            is_trivial: is_cheap && depth <= 4 && inputs.iter().all(is_free),
            pending: Mutex::new(Some(Arc::new(Pending { gpu: Some(Gpu::current()?), inputs, work }))),
            ..Node::new(dtype, len)
        });
        if !is_traced && depth > MAX_DEPTH {
            node.storage()?;
        }
        Ok(Self { node, view: View::packed(shape), dtype })
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.node.is_traced
    }

    /// The length of the longest chain of unfinished work that leads to it.
    #[cfg(feature = "network")]
    pub(crate) fn depth(&self) -> usize {
        self.node.depth
    }

    pub(super) fn is_trivial(&self) -> bool {
        self.node.is_trivial && self.dtype == self.node.dtype
    }

    /// The bytes of its one value, if it has only one and the host knows it.
    pub(crate) fn constant(&self) -> Option<&[u8]> {
        let storage =
            self.node.stored.get().filter(|storage| storage.is_on_host() && self.view.is_uniform())?;
        storage.read().ok()?.get(self.view.offset * self.dtype.size()..)?.get(..self.dtype.size())
    }

    /// How a kernel that loads it in many places should take it. Fusing copies its code into each.
    pub(crate) fn reach_when_unrolled(&self) -> Reach {
        if self.node.stored.get().is_none() && self.node.inlined_tokens > MAX_COPIED_TOKENS {
            Reach::Stored
        } else {
            Reach::Many
        }
    }

    /// Whether its elements are all of its node's, in order.
    pub(crate) fn is_whole(&self) -> bool {
        self.view.is_identity() && self.size() * self.dtype.size() == self.node.bytes()
    }

    /// Gives the array itself if it is whole, and else a copy.
    pub(crate) fn packed(&self) -> Result<Self> {
        if self.is_whole() { Ok(self.clone()) } else { self.copy() }
    }

    /// Picks the elements that lie `stride * index` beyond this view's. Both have the result's shape, and
    /// `index` is `u32`.
    pub(crate) fn gather(&self, stride: isize, index: &Self) -> Result<Self> {
        Self::lazy(
            Work::Gather { stride },
            vec![self.clone(), index.clone()],
            index.shape(),
            self.dtype,
            false,
        )
    }
}
