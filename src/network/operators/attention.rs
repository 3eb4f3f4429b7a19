//! Scaled dot-product attention, which PyTorch exports as one operator from opset 23 on.

use super::Rule::Many;
use super::reductions::finite_peak;
use super::{Operation, Rules};
use crate::array::{self as np, Array, DType, PadMode, asarray, keepdims};
use crate::{Error, Result};

pub(super) const RULES: Rules = &[("Attention", Many(attention))];

const HIDDEN: f32 = f32::NEG_INFINITY;

/// The input at `position` with the axes batch, head, token and feature. One of three axes has its heads side by side.
fn by_head(operation: &Operation, position: usize, heads: &str) -> Result<Array> {
    let (tokens, count) = (operation.input(position)?, operation.integer(heads)?);
    match *tokens.shape() {
        [_, _, _, _] if tokens.size() > 0 => Ok(tokens.clone()),
        [batches, length, _] if tokens.size() > 0 => {
            let heads = operation.required(heads, count.filter(|count| *count > 0))? as isize;
            tokens.reshape(&[batches as isize, length as isize, heads, -1])?.swapaxes(1, 2)
        }
        ref shape => {
            Err(Error::shape(format!("input {position} has the shape {shape:?}, and not three or four axes")))
        }
    }
}

/// Puts the cached keys or values of the input at `position` before the new ones.
fn after_cache(operation: &Operation, position: usize, new: Array) -> Result<Array> {
    operation.optional(position).map_or(Ok(new.clone()), |cached| np::concatenate([cached, &new], 2))
}

/// Repeats each head of keys or values for all the heads of queries that share it.
fn for_each_query(shared: &Array, heads: usize) -> Result<Array> {
    let &[batches, own, length, features] = shared.shape() else { return Ok(shared.clone()) };
    let repeated = shared.expand_dims(2)?.broadcast_to(&[batches, own, heads / own, length, features])?;
    repeated.reshape(&[batches, heads, length, features].map(|length| length as isize))
}

/// Applies the model's own mask, which hides the keys past its end.
fn masked(scores: Array, mask: &Array) -> Result<Array> {
    let mask = if mask.dtype() == DType::Bool {
        asarray(np::where_(mask, 0, HIDDEN).astype(scores.dtype()))?
    } else {
        mask.clone()
    };
    let mut widths = vec![(0, 0); mask.ndim()];
    if let Some((last, length)) = widths.last_mut().zip(mask.shape().last()) {
        last.1 = scores.shape()[3].saturating_sub(*length);
    }
    asarray(&scores + np::pad(mask, &widths, PadMode::Constant(HIDDEN.into()))?.broadcast_to(scores.shape())?)
}

/// Hides the keys that lie too far before or after each query, and those that only pad a cache.
fn within_reach(operation: &Operation, mut scores: Array, cached: usize) -> Result<Array> {
    let (queries, keys) = (scores.shape()[2], scores.shape()[3]);
    let key = np::arange(0, keys, 1, DType::I32)?;
    let mut query = asarray(np::arange(0, queries, 1, DType::I32)?.along(2, 4)? + cached)?;
    if let Some(lengths) = operation.optional(6) {
        let lengths = lengths.astype(DType::I32)?.along(0, 4)?.broadcast_to(&[scores.shape()[0], 1, 1, 1])?;
        scores = asarray(np::where_(np::less(&key, &lengths), scores, HIDDEN))?;
        query = asarray(query + lengths - queries)?;
    }
    let reach = |name: &str| Ok::<_, Error>(operation.integer(name)?.filter(|reach| *reach >= 0));
    let (left, right) = (reach("left_window_size")?, reach("right_window_size")?);
    let right = if operation.flag("is_causal", false)? { Some(0) } else { right };
    for (reach, distance) in [(left, &query - &key), (right, &key - &query)] {
        if let Some(reach) = reach {
            scores = asarray(np::where_(np::less_equal(distance, reach), scores, HIDDEN))?;
        }
    }
    Ok(scores)
}

fn attention(operation: &Operation) -> Result<Vec<Array>> {
    let queries = by_head(operation, 0, "q_num_heads")?;
    let new_keys = by_head(operation, 1, "kv_num_heads")?;
    let keys = after_cache(operation, 4, new_keys.clone())?;
    let values = after_cache(operation, 5, by_head(operation, 2, "kv_num_heads")?)?;
    let (heads, features) = (queries.shape()[1], queries.shape()[3]);
    let products = np::matmul(&queries, for_each_query(&keys, heads)?.swapaxes(2, 3)?)?;
    let scaled = asarray(products * operation.float("scale", (features as f32).sqrt().recip())?)?;
    let cap = operation.float("softcap", 0.0)?;
    let capped = if cap > 0.0 { asarray(np::tanh(&scaled / cap) * cap)? } else { scaled.clone() };
    let scores = operation.optional(3).map_or(Ok(capped.clone()), |mask| masked(capped.clone(), mask))?;
    let scores = within_reach(operation, scores, keys.shape()[2] - new_keys.shape()[2])?;

    let powers = asarray(np::exp(&scores - finite_peak(&scores, keepdims(3))))?;
    let totals = np::sum(&powers, keepdims(3))?;
    // A query whose keys are all hidden gives zeros.
    let shares = asarray(&powers / np::where_(np::equal(&totals, 0), 1, &totals))?;
    let mut result = np::matmul(&shares, for_each_query(&values, heads)?)?;
    if operation.input(0)?.ndim() == 3 {
        result =
            result.swapaxes(1, 2)?.reshape(&[result.shape()[0] as isize, result.shape()[2] as isize, -1])?;
    }
    let stage = operation.integer("qk_matmul_output_mode")?.unwrap_or(0);
    let shown = [scaled, capped, scores, shares].into_iter().nth(stage as usize);
    let shown = shown.ok_or_else(|| operation.unknown("qk_matmul_output_mode", &stage.to_string()))?;
    Ok(vec![result, keys, values, shown])
}
