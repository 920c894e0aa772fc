//! A type as bytes, so that the target of a one-sided operation can rebuild it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::datatype::Outline;
use crate::error::narrow;
use crate::predefined::Form;
use crate::program::{Body, Program, Run};
use crate::{Datatype, Error, Predefined, Result};

#[derive(Serialize, Deserialize)]
enum Encoded {
    Named(Predefined),
    /// Each program appears once, after those it refers to.
    Derived {
        outline: Outline,
        programs: Vec<Vec<EncodedRun>>,
        layout: usize,
        signature: usize,
    },
}

#[derive(Serialize, Deserialize)]
struct EncodedRun {
    offset: isize,
    count: usize,
    stride: isize,
    body: EncodedBody,
}

#[derive(Serialize, Deserialize)]
enum EncodedBody {
    Block { element: Predefined, len: usize },
    Nested { program: usize },
}

/// Every program that the roots reach, once each and children first.
pub(crate) fn reachable<const N: usize>(roots: [&Program; N]) -> Vec<&Program> {
    let mut seen = HashSet::new();
    let (mut found, mut pending) = (Vec::new(), roots.to_vec());
    while let Some(program) = pending.pop() {
        if seen.insert(std::ptr::from_ref(program)) {
            found.push(program);
            pending.extend(program.runs.iter().filter_map(|run| match &run.body {
                Body::Nested(child) => Some(&**child),
                Body::Block(_) => None,
            }));
        }
    }
    found.sort_by_key(|program| program.depth);
    found
}

fn decode_program(runs: Vec<EncodedRun>, earlier: &[Arc<Program>]) -> Result<Arc<Program>> {
    let mut program = Program::default();
    for EncodedRun { offset, count, stride, body } in runs {
        let (len, body) = match body {
            EncodedBody::Block { element, len } => {
                let is_basic = matches!(element.form(), Form::Real(_) | Form::Complex(_));
                if !is_basic || !len.is_multiple_of(element.size()) {
                    return Err(Error::Malformed);
                }
                (len, Body::Block(element))
            }
            EncodedBody::Nested { program } => {
                let child = earlier.get(program).ok_or(Error::Malformed)?;
                (child.size, Body::Nested(child.clone()))
            }
        };
        if narrow((count as i128).saturating_mul(len as i128))? == 0 {
            return Err(Error::Malformed);
        }
        program.push(Run { offset, count, stride, len, start: 0, body })?;
    }
    Ok(program.finish())
}

impl Datatype {
    /// The type as bytes: two for a named type, and otherwise in proportion to its description.
    pub fn encode(&self) -> Vec<u8> {
        let encoded = match self.basic() {
            Some(named) if Arc::ptr_eq(&self.0, &Self::predefined(named).0) => {
                Encoded::Named(named)
            }
            _ => self.encode_derived(),
        };
        postcard::to_stdvec(&encoded).expect("plain data always serialises")
    }

    fn encode_derived(&self) -> Encoded {
        let programs = reachable([&self.0.layout, &self.0.signature]);
        let indices: HashMap<_, _> =
            programs.iter().map(|&p| std::ptr::from_ref(p)).zip(0..).collect();
        let index_of = |program: &Arc<Program>| indices[&Arc::as_ptr(program)];
        let encode_run = |&Run { offset, count, stride, len, ref body, .. }| {
            let body = match *body {
                Body::Block(element) => EncodedBody::Block { element, len },
                Body::Nested(ref child) => EncodedBody::Nested { program: index_of(child) },
            };
            EncodedRun { offset, count, stride, body }
        };
        Encoded::Derived {
            outline: self.0.outline,
            programs: programs.iter().map(|p| p.runs.iter().map(encode_run).collect()).collect(),
            layout: index_of(&self.0.layout),
            signature: index_of(&self.0.signature),
        }
    }

    /// Rebuilds what a peer's [`Datatype::encode`] wrote. The structure is checked, but the offsets
    /// and bounds are taken on trust, as the peer's displacements are.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let Ok((encoded, [])) = postcard::take_from_bytes(bytes) else {
            return Err(Error::Malformed);
        };
        match encoded {
            Encoded::Named(named) => Ok(Self::predefined(named).clone()),
            Encoded::Derived { outline, programs, layout, signature } => {
                for bounds in [outline.bounds, outline.true_bounds].into_iter().flatten() {
                    bounds.moved(0, 0)?;
                }
                let mut decoded = Vec::with_capacity(programs.len());
                for runs in programs {
                    decoded.push(decode_program(runs, &decoded)?);
                }
                match (decoded.get(layout), decoded.get(signature)) {
                    (Some(layout), Some(signature)) if layout.size == signature.size => {
                        Ok(Self::new(outline, layout.clone(), signature.clone()))
                    }
                    _ => Err(Error::Malformed),
                }
            }
        }
    }
}
