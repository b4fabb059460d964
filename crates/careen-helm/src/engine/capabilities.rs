//! `.Capabilities`, which notes what a chart asks about the cluster's APIs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use careen_template::{Element, Function, List, Object, Str, This, Type, Value, functions};
use careen_yaml::Text;

use super::Notes;
use crate::version::KubeVersionFlag;
use crate::{Capabilities, Chart, HelmVersion, KubeVersion, Rules};

/// A render holds for any cluster that gives the same answers.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ApiQuestions {
    /// Each argument of `.Capabilities.APIVersions.Has`, with its answer.
    pub asked: BTreeMap<Text, bool>,
    /// Whether the list itself was read.
    pub listed: bool,
}

pub(super) fn capabilities(capabilities: &Capabilities, chart: &Chart, notes: &Rc<Notes>) -> Value {
    let rules = *chart.rules();
    Value::object(Cluster {
        kube_version: Value::object(Kubernetes { version: capabilities.kube_version.clone(), rules }),
        api_versions: Value::object(ApiVersions {
            known: Arc::clone(&capabilities.api_versions),
            notes: Rc::clone(notes),
            rules,
        }),
        helm_version: Value::object(BuildInfo { version: chart.helm_version().clone(), rules }),
        rules,
    })
}

#[derive(Debug)]
struct Cluster {
    kube_version: Value,
    api_versions: Value,
    helm_version: Value,
    rules: Rules,
}

impl Object for Cluster {
    fn type_name(&self) -> &'static str {
        if self.rules.has_helm_3_types { "*chartutil.Capabilities" } else { "*common.Capabilities" }
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![
            ("KubeVersion", self.kube_version.clone()),
            ("APIVersions", self.api_versions.clone()),
            ("HelmVersion", self.helm_version.clone()),
        ]
    }
}

/// `.Capabilities.KubeVersion`.
#[derive(Debug)]
struct Kubernetes {
    version: KubeVersion,
    rules: Rules,
}

impl Object for Kubernetes {
    fn type_name(&self) -> &'static str {
        if self.rules.has_helm_3_types { "chartutil.KubeVersion" } else { "common.KubeVersion" }
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let mut fields = vec![("Version", self.version.full.clone().into())];
        if self.rules.kube_version_flag == KubeVersionFlag::Whole {
            fields.push(("normalizedVersion", self.version.normalized().into()));
        }
        fields.push(("Major", self.version.numbers[0].to_string().into()));
        fields.push(("Minor", self.version.numbers[1].to_string().into()));
        fields
    }

    fn methods(&self) -> &'static [Function] {
        functions![
            "GitVersion"(this: This<Kubernetes>) => this.version.full.clone(),
            "String"(this: This<Kubernetes>) => this.version.printed(&this.rules),
        ]
    }

    fn action_text(&self) -> Option<Str> {
        Some(self.version.printed(&self.rules).into())
    }
}

#[derive(Debug)]
struct ApiVersions {
    known: Arc<[Text]>,
    notes: Rc<Notes>,
    rules: Rules,
}

impl ApiVersions {
    fn go_type(&self) -> &'static Type {
        static IN_HELM_3: Type = Type::plain("chartutil.VersionSet", Element::String);
        static IN_HELM_4: Type = Type::plain("common.VersionSet", Element::String);
        if self.rules.has_helm_3_types { &IN_HELM_3 } else { &IN_HELM_4 }
    }
}

impl Object for ApiVersions {
    fn type_name(&self) -> &'static str {
        self.go_type().name
    }

    fn methods(&self) -> &'static [Function] {
        functions!["Has"(versions: This<ApiVersions>, name: &Str) => {
            let mut questions = versions.notes.api_questions.borrow_mut();
            *questions.asked.entry(name.to_text()).or_insert_with_key(|name| versions.known.contains(name))
        }]
    }

    fn underlying(&self) -> Option<Value> {
        self.notes.api_questions.borrow_mut().listed = true;
        Some(List::new(self.go_type(), self.known.iter().cloned().map(Value::from).collect()).into())
    }
}

/// `.Capabilities.HelmVersion`.
#[derive(Debug)]
struct BuildInfo {
    version: HelmVersion,
    rules: Rules,
}

impl BuildInfo {
    /// Each field's name in Go and in JSON, and its value.
    fn entries(&self) -> Vec<(&'static str, &'static str, String)> {
        // These differ between the builds of one release. Only those of the default are kept.
        let [commit, tree_state, go] = if self.version == HelmVersion::default() {
            ["06468084e85c244c712834933d25ea232a4c2093", "clean", "go1.26.3"]
        } else {
            [""; 3]
        };
        let mut entries = vec![
            ("Version", "version", format!("v{}", self.version)),
            ("GitCommit", "git_commit", commit.to_owned()),
            ("GitTreeState", "git_tree_state", tree_state.to_owned()),
            ("GoVersion", "go_version", go.to_owned()),
        ];
        if !self.rules.has_helm_3_types {
            entries.push((
                "KubeClientVersion",
                "kube_client_version",
                format!("v1.{}", self.rules.client_minor),
            ));
        }
        entries
    }
}

impl Object for BuildInfo {
    fn type_name(&self) -> &'static str {
        "version.BuildInfo"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        self.entries().into_iter().map(|(name, _, value)| (name, value.into())).collect()
    }

    fn json_fields(&self) -> Vec<(&'static str, Value)> {
        let written = self.entries().into_iter().filter(|(_, _, value)| !value.is_empty());
        written.map(|(_, name, value)| (name, value.into())).collect()
    }
}
