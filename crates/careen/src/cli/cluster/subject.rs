//! The word after a command, which says what it is about.

use careen::flux::{Kind, ResourceKind};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// What a command is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Subject {
    All,
    Kustomizations,
    Releases,
    Applications,
    ApplicationSets,
    Images,
    Clusters,
    Sources,
    Tree,
    StandardInput,
}

impl Subject {
    const ALL: [Self; 10] = [
        Self::All,
        Self::Kustomizations,
        Self::Releases,
        Self::Applications,
        Self::ApplicationSets,
        Self::Images,
        Self::Clusters,
        Self::Sources,
        Self::Tree,
        Self::StandardInput,
    ];

    /// A parser of those that every command has, and of `others`.
    pub(in crate::cli) fn parser(others: &[Self]) -> impl TypedValueParser<Value = Self> + use<> {
        let offered =
            [Self::All, Self::Kustomizations, Self::Releases, Self::Applications, Self::ApplicationSets]
                .into_iter()
                .chain(others.iter().copied());
        PossibleValuesParser::new(offered.map(Self::value)).map(|word| Self::of(&word).unwrap_or(Self::All))
    }

    pub(super) fn of(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|subject| subject.value().get_name_and_aliases().any(|name| name == word))
    }

    pub(super) fn kind(self) -> Option<ResourceKind> {
        match self {
            Self::Kustomizations => Some(Kind::Kustomization),
            Self::Releases => Some(Kind::HelmRelease),
            Self::Applications => Some(careen::argo::APPLICATION),
            Self::ApplicationSets => Some(careen::argo::APPLICATION_SET),
            Self::All | Self::Images | Self::Clusters | Self::Sources | Self::Tree | Self::StandardInput => {
                None
            }
        }
    }

    fn value(self) -> PossibleValue {
        match self {
            Self::All => PossibleValue::new("all"),
            Self::Kustomizations => PossibleValue::new("ks").aliases(["kustomization", "kustomizations"]),
            Self::Releases => PossibleValue::new("hr").aliases(["helmrelease", "helmreleases"]),
            Self::Applications => PossibleValue::new("apps").aliases(["app", "application", "applications"]),
            Self::ApplicationSets => {
                PossibleValue::new("appsets").aliases(["appset", "applicationset", "applicationsets"])
            }
            Self::Images => PossibleValue::new("images"),
            Self::Clusters => PossibleValue::new("clusters"),
            Self::Sources => PossibleValue::new("sources"),
            Self::Tree => PossibleValue::new("tree"),
            Self::StandardInput => PossibleValue::new("-"),
        }
    }
}
