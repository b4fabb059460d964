//! Why a program failed, and the words for the evaluator's errors.

use careen_limits::{Exceeded, Limit};
use rsjsonnet_lang::lexer::LexError;
use rsjsonnet_lang::parser::{ActualToken, ParseError};
use rsjsonnet_lang::program::{AnalyzeError, EvalErrorKind, EvalErrorValueType, LoadError};
use rsjsonnet_lang::span::SpanId;

/// A program's failure. Its message starts with the file, and the line if that is known.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{file}{}: {}", line.map(|line| format!(":{line}")).unwrap_or_default(), problem.message)]
pub struct Error {
    file: String,
    line: Option<u32>,
    problem: Problem,
}

impl Error {
    pub(crate) fn new(file: &str, line: Option<u32>, problem: Problem) -> Self {
        Self { file: file.to_owned(), line, problem }
    }

    /// The file and line at which the program failed.
    pub fn location(&self) -> Option<(&str, u32)> {
        Some((&self.file, self.line?))
    }

    /// Whether the program was stopped for passing a limit.
    pub fn is_limit(&self) -> bool {
        self.problem.is_limit
    }
}

/// What went wrong, without the place.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    message: String,
    is_limit: bool,
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self { message, is_limit: false }
    }
}

impl From<&str> for Problem {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<Exceeded> for Problem {
    fn from(exceeded: Exceeded) -> Self {
        Self { message: exceeded.to_string(), is_limit: true }
    }
}

impl From<careen_files::Error> for Problem {
    fn from(error: careen_files::Error) -> Self {
        Self { message: error.to_string(), is_limit: matches!(error, careen_files::Error::TooLarge { .. }) }
    }
}

/// A problem, and where in a source it is.
pub(crate) struct Fault {
    pub(crate) span: Option<SpanId>,
    pub(crate) problem: Problem,
}

fn fault(span: impl Into<Option<SpanId>>, problem: impl Into<Problem>) -> Fault {
    Fault { span: span.into(), problem: problem.into() }
}

impl From<Exceeded> for Fault {
    fn from(exceeded: Exceeded) -> Self {
        fault(None, exceeded)
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Lex(error) => error.into(),
            LoadError::Parse(error) => error.into(),
            LoadError::Analyze(error) => error.into(),
        }
    }
}

impl From<LexError> for Fault {
    fn from(error: LexError) -> Self {
        use LexError::*;
        match error {
            InvalidChar { span, chr: '\u{feff}' } => fault(span, "Jsonnet does not allow a byte order mark"),
            InvalidChar { span, chr } => fault(span, format!("unexpected character {chr:?}")),
            InvalidUtf8 { span, .. } => fault(span, "the text is not UTF-8"),
            UnfinishedMultilineComment { span } => fault(span, "this comment is never closed"),
            UnfinishedString { span } => fault(span, "this string is never closed"),
            LeadingZeroInNumber { span }
            | MissingFracDigits { span }
            | MissingExpDigits { span }
            | MissingDigitAfterUnderscore { span }
            | ExpOverflow { span } => fault(span, "malformed number"),
            InvalidEscapeInString { span, .. }
            | IncompleteUnicodeEscape { span }
            | InvalidUtf16EscapeSequence { span, .. } => fault(span, "malformed escape in a string"),
            MissingLineBreakAfterTextBlockStart { span } => fault(span, "a new line must follow |||"),
            MissingWhitespaceTextBlockStart { span } => fault(span, "a text block must be indented"),
            InvalidTextBlockTermination { span } => fault(span, "a text block must end with |||"),
        }
    }
}

impl From<ParseError> for Fault {
    fn from(ParseError::Expected { span, instead, .. }: ParseError) -> Self {
        let found = match instead {
            ActualToken::EndOfFile => "end of the file".to_owned(),
            ActualToken::Simple(kind) => format!("{kind:?}"),
            ActualToken::OtherOp(text) | ActualToken::Ident(text) => format!("`{text}`"),
            ActualToken::Number => "number".to_owned(),
            ActualToken::String | ActualToken::TextBlock => "string".to_owned(),
        };
        fault(span, format!("syntax error: unexpected {found}"))
    }
}

impl From<AnalyzeError> for Fault {
    fn from(error: AnalyzeError) -> Self {
        use AnalyzeError::*;
        match error {
            UnknownVariable { span, name } => fault(span, format!("unknown variable `{name}`")),
            SelfOutsideObject { self_span: span }
            | SuperOutsideObject { super_span: span }
            | DollarOutsideObject { dollar_span: span } => {
                fault(span, "`self`, `super` and `$` can be used only in an object")
            }
            RepeatedLocalName { repeated_span, name, .. }
            | RepeatedFieldName { repeated_span, name, .. }
            | RepeatedParamName { repeated_span, name, .. } => {
                fault(repeated_span, format!("`{name}` is defined twice"))
            }
            PositionalArgAfterNamed { arg_span } => {
                fault(arg_span, "a positional argument follows a named one")
            }
            TextBlockAsImportPath { span } | ComputedImportPath { span } => {
                fault(span, "the path of an import must be a plain string")
            }
        }
    }
}

impl From<EvalErrorKind> for Fault {
    fn from(error: EvalErrorKind) -> Self {
        use EvalErrorKind::*;
        let wrong = |span: Option<SpanId>, wanted: &str, found| {
            fault(span, format!("expected {wanted}, found {}", type_name(found)))
        };
        match error {
            StackOverflow => Limit::JsonnetNesting.exceeded().into(),
            InfiniteRecursion => fault(None, "a value depends on itself"),
            ExplicitError { span, message } => fault(span, message),
            Other { span, message } => fault(span, message),
            AssertFailed { span, message } => fault(span, message.as_deref().unwrap_or("assertion failed")),
            AssertEqualFailed { lhs, rhs } => fault(None, format!("assertion failed: {lhs} != {rhs}")),
            // The host knows why.
            ImportFailed { span, .. } => fault(span, "an import failed"),
            NativeCallFailed => fault(None, "a function failed"),
            UnknownExtVar { name } => fault(None, format!("undefined external variable `{name}`")),
            ManifestFunction => fault(None, "a function cannot be output"),

            InvalidIndexedType { span, got_type } => wrong(Some(span), "something to index", got_type),
            InvalidSlicedType { span, got_type } => wrong(Some(span), "a string or an array", got_type),
            SliceIndexOrStepIsNotNumber { span, got_type }
            | StringIndexIsNotNumber { span, got_type }
            | ArrayIndexIsNotNumber { span, got_type } => wrong(Some(span), "a number as index", got_type),
            ObjectIndexIsNotString { span, got_type } | FieldNameIsNotString { span, got_type } => {
                wrong(Some(span), "a string as a field's name", got_type)
            }
            ForSpecValueIsNotArray { span, got_type } => wrong(Some(span), "an array after `in`", got_type),
            CondIsNotBool { span, got_type } => wrong(Some(span), "a boolean as condition", got_type),
            CalleeIsNotFunction { span, got_type } => wrong(span, "a function", got_type),
            PrimitiveEqualsNonPrimitive { got_type } => wrong(None, "a primitive value", got_type),
            InvalidStdFuncArgType { func_name, arg_index, expected_types, got_type } => {
                let types = Vec::from_iter(expected_types.into_iter().map(type_name)).join(" or ");
                wrong(None, &format!("{types} as argument {} of std.{func_name}", arg_index + 1), got_type)
            }

            NumericIndexIsNotValid { span, index } => fault(span, format!("{index} is not an index")),
            NumericIndexOutOfRange { span, index, length } => {
                fault(span, format!("index {index} is out of range for length {length}"))
            }
            RepeatedFieldName { span, name } => fault(span, format!("`{name}` is defined twice")),
            UnknownObjectField { span, field_name } => fault(span, format!("no field `{field_name}`")),
            FieldOfNonObject { span } => fault(span, "only an object has fields"),
            SuperWithoutSuperObject { span } => fault(span, "this object has no `super`"),

            TooManyCallArgs { span, num_params } => {
                fault(span, format!("too many arguments for a function that takes {num_params}"))
            }
            UnknownCallParam { span, param_name } => fault(span, format!("no parameter `{param_name}`")),
            RepeatedCallParam { span, param_name } => fault(span, format!("`{param_name}` is given twice")),
            CallParamNotBound { span, param_name } => fault(span, format!("missing argument `{param_name}`")),

            InvalidUnaryOpType { span, op, rhs_type } => {
                fault(span, format!("the operator {op:?} does not take {}", type_name(rhs_type)))
            }
            InvalidBinaryOpTypes { span, op, lhs_type, rhs_type } => {
                let (left, right) = (type_name(lhs_type), type_name(rhs_type));
                fault(span, format!("the operator {op:?} does not take {left} and {right}"))
            }
            NumberNotBitwiseSafe { span } => fault(span, "a number is too large for a bitwise operator"),
            NumberOverflow { span } => fault(span, "a number is too large"),
            NumberNan { span } => fault(span, "the result is not a number"),
            DivByZero { span } => fault(span, "division by zero"),
            ShiftByNegative { span } => fault(span, "shift by a negative number"),
            CompareFunctions => fault(None, "functions cannot be compared"),
            CompareNullInequality
            | CompareBooleanInequality
            | CompareObjectInequality
            | CompareDifferentTypesInequality { .. } => {
                fault(None, "only two numbers, two strings or two arrays have an order")
            }
        }
    }
}

fn type_name(kind: EvalErrorValueType) -> &'static str {
    match kind {
        EvalErrorValueType::Null => "null",
        EvalErrorValueType::Bool => "a boolean",
        EvalErrorValueType::Number => "a number",
        EvalErrorValueType::String => "a string",
        EvalErrorValueType::Array => "an array",
        EvalErrorValueType::Object => "an object",
        EvalErrorValueType::Function => "a function",
    }
}
