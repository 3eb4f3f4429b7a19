//! Writes a region of element-wise nodes as one piece for the composer.
//!
//! The piece's `apply` computes one element from the loaded ones, each value once. `cf_get` and
//! `cf_get4` load those, singly or by fours, and call it.

use std::collections::HashMap;
use std::sync::Arc;

use super::addressing::Addressing;
use super::node::{Function, Node, Pending, Snippet, Work};
use super::wgsl::{pixel_of, value_type, words_of, words_type};
use crate::Result;
use crate::array::view::View;
use crate::array::{Array, DType};
use crate::kernel::{Call, Form, Kernel, Parameters, Reach, listed};

/// Longer code goes through its four elements in a loop. Drivers inline every call, and four copies
/// of `sin` take them 0.4 s to compile.
const MAX_UNROLLED_TOKENS: usize = 4000;

/// The text of a piece, as it grows.
struct Writer<'a> {
    /// The work of the nodes that are written into this piece, by their ids.
    inlined: &'a HashMap<u64, Arc<Pending>>,
    declarations: String,
    /// The statements of `apply`.
    body: String,
    /// How many variables `body` has declared.
    variables: usize,
    /// How many tokens of code a driver makes of `apply`.
    inlined_tokens: usize,
    /// The variable that holds a node's element at an index.
    computed: HashMap<(u64, String), String>,
    /// The text of each `operation` function that is declared.
    functions: Vec<String>,
    /// The prefixes of the snippets that are declared.
    snippets: Vec<String>,
    /// The axes and offset of each `address` function that is declared.
    addresses: Vec<(Vec<(usize, isize)>, usize)>,
    parameters: Parameters,
    /// The piece's inputs.
    sources: Vec<(Array, Reach)>,
    /// The parameters of `apply`: a source, and the view that it is loaded through.
    loads: Vec<(usize, View)>,
}

/// Gives the call that computes `node`, and the arrays that it reads.
pub(super) fn call(
    node: &Node,
    pending: &Pending,
    inlined: &HashMap<u64, Arc<Pending>>,
) -> Result<(Call, Vec<Array>)> {
    let mut writer = Writer {
        inlined,
        declarations: String::new(),
        body: String::new(),
        variables: 0,
        inlined_tokens: 0,
        computed: HashMap::new(),
        functions: Vec::new(),
        snippets: Vec::new(),
        addresses: Vec::new(),
        parameters: Parameters::default(),
        sources: Vec::new(),
        loads: Vec::new(),
    };
    let result = writer.compute(pending, "i");
    let pixel = node.dtype.layout().pixel_type();
    if !writer.snippets.is_empty() {
        // A user's loop might never end on what lies past the last element.
        let length = writer.parameters.word(node.len as u32);
        writer.body.insert_str(0, &format!("if i >= {length} {{ return {pixel}(); }}\n"));
    }
    let text = writer.finish(&pixel_of(&result, node.dtype), &pixel);
    let Writer { parameters, sources, .. } = writer;
    let mut kernel = Kernel::new(text.into(), Form::Elements);
    kernel.parameters = parameters;
    for (source, (array, reach)) in sources.iter().enumerate() {
        // An entry point that feeds this piece decides its positions, so it must have as many.
        let is_partial = *reach == Reach::Same && node.len * array.dtype.size() != array.node.bytes();
        kernel =
            kernel.bind_with(&format!("s{source}"), array, if is_partial { Reach::Once } else { *reach });
    }
    let layouts = sources.iter().map(|(array, _)| array.dtype.layout()).collect();
    let call = kernel.into_sizeless_call(layouts, node.dtype.layout(), node.len)?;
    Ok((call, sources.into_iter().map(|(array, _)| array).collect()))
}

/// Writes `raw_NAME` and `raw4_NAME`, which give the words of what the composer loads.
fn raw_loads(name: &str, dtype: DType) -> String {
    let four = listed(4, |position| words_of(&format!("v[{position}]"), dtype));
    format!(
        "fn raw_{name}(i: u32) -> {0} {{ let v = load_{name}(i); return {1}; }}\n\
         fn raw4_{name}(q: u32) -> array<{0}, 4> {{ let v = load4_{name}(q); return array({four}); }}\n",
        words_type(dtype),
        words_of("v", dtype)
    )
}

impl Writer<'_> {
    /// Gives the WGSL of the words of `array`'s element `index`.
    fn element(&mut self, array: &Array, index: &str) -> String {
        let work = self.inlined.get(&array.node.id).cloned();
        if let Some(pending) = work.or_else(|| array.is_trivial().then(|| array.node.pending())?) {
            let key = (array.node.id, format!("{}({index})", self.address(&array.view)));
            if !self.computed.contains_key(&key) {
                let index = if array.view.is_identity() { index.into() } else { self.assign(key.1.clone()) };
                let variable = self.compute(&pending, &index);
                self.computed.insert(key.clone(), variable);
            }
            return self.computed[&key].clone();
        }
        if let Some(bytes) = array.constant() {
            return self.parameters.element(bytes, array.dtype);
        }
        // Only trivial nodes are asked for other indices, and they load nothing.
        let is_same = |(source, view): &(usize, View)| self.is_source(*source, array) && *view == array.view;
        let load = self.loads.iter().position(is_same).unwrap_or_else(|| {
            let source = self.source(array, if array.view.is_identity() { Reach::Same } else { Reach::Once });
            self.loads.push((source, array.view.clone()));
            self.loads.len() - 1
        });
        format!("loaded{load}")
    }

    fn compute(&mut self, pending: &Pending, index: &str) -> String {
        let value = match (&pending.work, pending.inputs.as_slice()) {
            (Work::Gather { stride }, [table, steps]) => {
                let (steps, stride) = (self.element(steps, index), self.parameters.word(*stride as u32));
                let (source, address) = (self.source(table, Reach::Once), self.address(&table.view));
                format!("raw_s{source}({address}({index}) + {steps} * {stride})")
            }
            (Work::Map(function), inputs) => {
                let (inputs, tables) = inputs.split_at(inputs.len() - function.tables.len());
                let arguments: String =
                    inputs.iter().map(|input| format!(", {}", self.element(input, index))).collect();
                format!("{}({index}{arguments})", self.function(function, tables))
            }
            // Lowering makes these steps of their own.
            _ => String::new(),
        };
        self.assign(value)
    }

    fn assign(&mut self, value: String) -> String {
        self.variables += 1;
        self.body += &format!("let v{} = {value};\n", self.variables);
        format!("v{}", self.variables)
    }

    /// Declares `function`, once, and gives its name.
    fn function(&mut self, function: &Function, tables: &[Array]) -> String {
        self.inlined_tokens += function.inlined_tokens;
        let mut text = function.text.clone();
        if let Some(Snippet { text: declarations, prefix, .. }) = &function.snippet {
            // With other tables, the same snippet makes other functions.
            let (mut declarations, mut renamed) = (declarations.to_string(), prefix.to_string());
            for (name, table) in function.tables.iter().zip(tables) {
                let (source, dtype) = (self.source(table, Reach::Once), table.dtype);
                declarations += &format!(
                    "fn {prefix}load_{name}(i: u32) -> {} {{ return value_{dtype}(raw_s{source}(i)); }}\n",
                    value_type(dtype)
                );
                renamed += &format!("s{source}_");
            }
            text = text.replace(&**prefix, &renamed);
            if !self.snippets.contains(&renamed) {
                self.declarations += &declarations.replace(&**prefix, &renamed);
                self.snippets.push(renamed);
            }
        }
        let number = self.functions.iter().position(|known| *known == text).unwrap_or_else(|| {
            self.declarations += &format!("fn operation{}{text}\n", self.functions.len());
            self.functions.push(text);
            self.functions.len() - 1
        });
        format!("operation{number}")
    }

    /// Gives the name of the function that maps an index through `view`, or nothing if the index stays.
    fn address(&mut self, view: &View) -> String {
        if view.is_identity() {
            return String::new();
        }
        let key = (view.merged_axes(), view.offset);
        let number = self.addresses.iter().position(|known| *known == key).unwrap_or_else(|| {
            let name = format!("address{}", self.addresses.len());
            self.declarations += &Addressing::new(view).function(&name, &mut self.parameters);
            self.addresses.push(key);
            self.addresses.len() - 1
        });
        format!("address{number}")
    }

    fn is_source(&self, source: usize, array: &Array) -> bool {
        let known = &self.sources[source].0;
        known.shares_memory(array) && known.dtype == array.dtype
    }

    /// Notes one more way in which the piece reads `array`'s node.
    fn source(&mut self, array: &Array, reach: Reach) -> usize {
        match (0..self.sources.len()).find(|&source| self.is_source(source, array)) {
            Some(source) => {
                self.sources[source].1 = Reach::Many;
                source
            }
            None => {
                self.sources.push((array.clone(), reach));
                self.sources.len() - 1
            }
        }
    }

    fn finish(&mut self, result: &str, pixel: &str) -> String {
        let (mut declared, mut singles, mut quads) = (String::new(), String::new(), String::new());
        let loads = std::mem::take(&mut self.loads);
        for (load, (source, view)) in loads.iter().enumerate() {
            let (name, address) = (format!("loaded{load}"), self.address(view));
            declared += &format!(", {name}: {}", words_type(self.sources[*source].0.dtype));
            singles += &format!(", raw_s{source}({address}(i))");
            quads += &match view.is_identity() {
                true => format!("let {name} = raw4_s{source}(q);\n"),
                false => Addressing::new(view).load_quad(
                    &name,
                    &format!("s{source}"),
                    &address,
                    &mut self.parameters,
                ),
            };
        }
        let mut text = std::mem::take(&mut self.declarations);
        for (source, (array, _)) in self.sources.iter().enumerate() {
            text += &raw_loads(&format!("s{source}"), array.dtype);
        }
        let each_load = |render: &dyn Fn(usize) -> String| (0..loads.len()).map(render).collect::<String>();
        let four = if self.inlined_tokens <= MAX_UNROLLED_TOKENS {
            let call =
                |k| format!("apply(q * 4u + {k}u{})", each_load(&|load| format!(", loaded{load}[{k}]")));
            format!("return array({});", listed(4, call))
        } else {
            // Rotating keeps the four elements in registers; an index that varies would put them in memory.
            let rotated = |name: String, last: &str| {
                format!("{name} = array({name}[1], {name}[2], {name}[3], {last}); ")
            };
            format!(
                "{}var made = array<{pixel}, 4>();\nfor (var k = 0u; k < 4u; k++) {{ {}{}}}\nreturn made;",
                each_load(&|load| format!("var left{load} = loaded{load}; ")),
                rotated(
                    "made".into(),
                    &format!("apply(q * 4u + k{})", each_load(&|load| format!(", left{load}[0]")))
                ),
                each_load(&|load| rotated(format!("left{load}"), &format!("left{load}[0]")))
            )
        };
        text + &format!(
            "fn apply(i: u32{declared}) -> {pixel} {{\n{}return {result}; }}\n\
             fn cf_get(i: u32) -> {pixel} {{ return apply(i{singles}); }}\n\
             fn cf_get4(q: u32) -> array<{pixel}, 4> {{\n{quads}{four} }}\n",
            self.body
        )
    }
}
