//! Rendered objects, and the names by which references find them.

mod generated_secrets;
mod key;
mod kind;
mod metadata;
mod object;
mod output;
mod remark;
mod resource;
mod source_summary;

pub use self::generated_secrets::generated_by;
pub use self::key::{Key, has_broken_namespace, namespace_of};
pub use self::kind::{KindDescription, ResourceKind};
pub use self::metadata::Metadata;
pub use self::object::{Object, describe, push_flattened, read_documents, read_objects};
pub use self::output::{Answers, ChartVersion, Output};
pub use self::remark::{Remark, RemarkKind};
pub use self::resource::{Data, ProducerInfo, Resource, Resources, text_of};
pub use self::source_summary::SourceSummary;
