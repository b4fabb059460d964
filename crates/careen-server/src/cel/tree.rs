//! A parsed expression.

use careen_yaml::Text;

use super::value::Val;

/// An operation and what it works on.
#[derive(Debug)]
pub(super) struct Node {
    pub operation: Operation,
    pub operands: Vec<Node>,
    /// The number of levels from here down, which the parser limits.
    pub height: usize,
}

#[derive(Debug)]
pub(super) enum Operation {
    Literal(Val),
    Name(Text),
    /// `a.field`
    Select(Text),
    /// `a.?field`
    OptionalSelect(Text),
    /// `has(a.field)`
    Has(Text),
    /// `a[b]`
    Index,
    /// `a[?b]`
    OptionalIndex,
    List,
    /// The operands are keys and values in turn.
    Map,
    /// `?a` in a list or map: an optional that is left out if it is empty.
    IfPresent,
    /// `a && b && c`
    And,
    /// `a || b || c`
    Or,
    /// `a ? b : c`
    Conditional,
    /// Any other operator, by its symbol.
    Operator(&'static str),
    /// A method's receiver is its first operand.
    Call {
        name: Text,
        is_method: bool,
    },
    /// A macro such as `all`. The operands are what it goes over, perhaps a filter, and the body.
    Loop(Loop),
}

#[derive(Debug)]
pub(super) struct Loop {
    pub kind: LoopKind,
    /// An item or key. If there is a second variable, this is the index or key and that is the value.
    pub first: Text,
    pub second: Option<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    /// `map` and `transformList`
    Map,
    TransformMap,
    TransformMapEntry,
    SortBy,
    OptMap,
    OptFlatMap,
}

impl Node {
    pub(super) fn name(&self) -> Option<&Text> {
        match &self.operation {
            Operation::Name(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn mentions(&self, variable: &str) -> bool {
        self.name().is_some_and(|name| name == variable)
            || self.operands.iter().any(|operand| operand.mentions(variable))
    }
}
