//! `generators`, `transformers` and `validators`: built-in plugins, configured by resources.

use careen_yaml::{Text, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::generators::Generated;
use super::layer::{Frame, Layer};
use super::provenance::Origin;
use crate::context::Context;
use crate::decode::{Strictness, decode};
use crate::error::{Problem, Result, invalid};
use crate::generate::data::{self, DataKind};
use crate::generate::iam_policy::IamPolicy;
use crate::generate::{Behavior, chart, hash};
use crate::kustomization::fields::{
    DataGenerator, GeneratorOptions, HelmGlobals, Image, Pairs, Replacement, Replicas, Target,
};
use crate::patch::{self, PatchText};
use crate::resource::metadata::{self, LABELS};
use crate::resource::{Resource, Resources, read_resources};
use crate::site::Site;
use crate::specs::FieldSpec;
use crate::transform::affix::{self, Affix};
use crate::transform::namespace::{Namespace, Subjects};
use crate::transform::value_add::ValueAdd;
use crate::transform::{images, pairs, replacements, replicas};
use crate::tree::{self, Trip};

/// A plugin's configuration.
struct Plugin {
    resource: Resource,
    value: Value,
}

impl Plugin {
    fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(decode(&self.value, Strictness::Lenient)?)
    }

    fn unknown(&self, role: &str) -> crate::Error {
        invalid(format!("{} is not a built-in {role}", self.resource.id.gvk.kind))
    }
}

/// The settings of the simple transformers. Each reads its own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    field_specs: Option<Vec<FieldSpec>>,
    prefix: Text,
    suffix: Text,
    labels: Pairs,
    annotations: Pairs,
    unset_only: bool,
    set_role_binding_subjects: Text,
    image_tag: Image,
    replica: Replicas,
    replacements: Vec<Replacement>,
    paths: Vec<Text>,
    patches: Text,
    target: Option<Target>,
    path: Text,
    json_op: Text,
}

impl Frame<'_> {
    pub(super) fn run_generator_plugins(
        &self,
        resources: &mut Resources,
        context: &mut Context,
    ) -> Result<()> {
        self.each_plugin(
            "generators",
            &self.kustomization.fields.generators,
            context,
            |plugin, site, context| {
                self.generate(plugin, site, context)?.join(
                    self.plugin_origin(plugin).as_ref(),
                    site,
                    resources,
                    context,
                )
            },
        )
    }

    pub(super) fn run_transformer_plugins(
        &self,
        resources: &mut Resources,
        context: &mut Context,
    ) -> Result<()> {
        self.each_plugin(
            "transformers",
            &self.kustomization.fields.transformers,
            context,
            |plugin, _, context| {
                self.transform(plugin, resources, context)?;
                self.provenance.note_transformer(self.plugin_origin(plugin).as_ref(), resources, context)
            },
        )
    }

    /// A validator is a transformer that may change nothing but the label `validated-by`.
    pub(super) fn run_validators(&self, resources: &mut Resources, context: &mut Context) -> Result<()> {
        let unlabelled = |(_, resource): (_, &Resource)| {
            let mut node = resource.node.clone();
            if metadata::get(&node, LABELS, "validated-by").is_some() {
                let others =
                    metadata::pairs(&node, LABELS).into_iter().filter(|(key, _)| key != "validated-by");
                metadata::set_pairs(&mut node, LABELS, others);
            }
            tree::read_back(&node, Trip::ToJson, &resource.source.file)
                .map(|value| (value, resource.history.ids.len()))
        };
        self.each_plugin(
            "validators",
            &self.kustomization.fields.validators,
            context,
            |plugin, _, context| {
                let before: Vec<_> = resources.iter().map(unlabelled).collect::<Result<_>>()?;
                self.transform(plugin, resources, context)?;
                let after: Vec<_> = resources.iter().map(unlabelled).collect::<Result<_>>()?;
                if before == after {
                    Ok(())
                } else {
                    Err(invalid("a validator may not change the resources"))
                }
            },
        )
    }

    /// An entry is a configuration's text, or names a file or a kustomization. Texts go first.
    fn each_plugin(
        &self,
        field: &'static str,
        entries: &[Text],
        context: &mut Context,
        mut run: impl FnMut(&Plugin, &Site, &mut Context) -> Result<()>,
    ) -> Result<()> {
        let (mut layer, mut named) = (Layer::default(), Vec::new());
        for (site, entry) in self.kustomization.entries(field, entries) {
            match read_resources(entry, &Text::new_static("inline plugin"), &context.schema) {
                Ok(inline) => {
                    self.admit(inline, self.kustomization.file_name, &site, &mut layer.resources)?
                }
                Err(error) if entry.contains('\n') => return Err(error.within(&site)),
                Err(_) => named.push((site, entry)),
            }
        }
        self.add_resources(named, &mut layer, context)?;
        for resource in layer.resources.into_vec() {
            let site = resource.site.clone().unwrap_or_else(|| self.kustomization.site(field));
            let source = resource.source.clone();
            context.at(&site, |context| {
                let outcome = if tree::text_of(&resource.node, "apiVersion") == "builtin" {
                    run(&Plugin { value: resource.to_value(Trip::ToOutput)?, resource }, &site, context)
                } else {
                    Err(Problem::ExternalPlugin(resource.id.to_string()).into())
                };
                outcome.map_err(|error| error.at(source))
            })?;
        }
        Ok(())
    }

    fn plugin_origin(&self, plugin: &Plugin) -> Option<Origin> {
        self.provenance.of_plugin(&plugin.resource)
    }

    fn generate(&self, plugin: &Plugin, site: &Site, context: &mut Context) -> Result<Generated> {
        let id = &plugin.resource.id;
        let created = |resources| Generated { resources, behavior: Behavior::Create };
        let kind = match id.gvk.kind.as_str() {
            "ConfigMapGenerator" => DataKind::ConfigMap,
            "SecretGenerator" => DataKind::Secret,
            "HelmChartInflationGenerator" => {
                let home = plugin.settings::<HelmGlobals>()?.chart_home;
                return chart::inflate(
                    &plugin.settings()?,
                    &home,
                    self.options.helm.as_ref(),
                    self.folder,
                    context,
                )
                .map(created);
            }
            "IAMPolicyGenerator" => {
                let node = plugin.settings::<IamPolicy>()?.generate()?;
                return Ok(created(vec![Resource::new(
                    node,
                    plugin.resource.source.clone(),
                    &context.schema,
                )]));
            }
            _ => return Err(plugin.unknown("generator")),
        };
        // Only a kustomization's own generators take the old `env`.
        let mut entry = DataGenerator { env: Text::default(), ..plugin.settings()? };
        for (given, default) in [(&mut entry.name, &id.name), (&mut entry.namespace, &id.namespace)] {
            if given.is_empty() {
                given.clone_from(default);
            }
        }
        let made = data::generate(kind, &entry, &GeneratorOptions::default(), self.folder, site, context)?;
        Ok(Generated { resources: vec![made], behavior: Behavior::named(&entry.behavior) })
    }

    fn transform(&self, plugin: &Plugin, resources: &mut Resources, context: &mut Context) -> Result<()> {
        let (settings, folder) = (plugin.settings::<Settings>()?, self.folder);
        let specs = settings.field_specs.as_deref().unwrap_or_default();
        let mut affix = |affix, text| {
            let specs =
                settings.field_specs.as_ref().ok_or_else(|| invalid("the transformer needs `fieldSpecs`"))?;
            affix::apply(affix, text, specs, resources, context)
        };
        match plugin.resource.id.gvk.kind.as_str() {
            "PrefixTransformer" => affix(Affix::Prefix, &settings.prefix),
            "SuffixTransformer" => affix(Affix::Suffix, &settings.suffix),
            "PrefixSuffixTransformer" => {
                affix(Affix::Prefix, &settings.prefix).and_then(|()| affix(Affix::Suffix, &settings.suffix))
            }
            "LabelTransformer" => pairs::apply(&settings.labels, specs, resources, context),
            "AnnotationsTransformer" => pairs::apply(&settings.annotations, specs, resources, context),
            "NamespaceTransformer" => {
                decode::<Text>(&plugin.value["metadata"]["namespace"], Strictness::Lenient)?;
                let (name, subjects) =
                    (&plugin.resource.id.namespace, subjects(&settings.set_role_binding_subjects)?);
                let namespace = Namespace { name, specs, unset_only: settings.unset_only, subjects };
                if name.is_empty() { Ok(()) } else { namespace.apply(resources, context) }
            }
            "ImageTagTransformer" => images::apply(&[&settings.image_tag], specs, resources, context),
            "ReplicaCountTransformer" => replicas::apply(&settings.replica, specs, resources, context),
            "ReplacementTransformer" => settings
                .replacements
                .iter()
                .try_for_each(|entry| replacements::apply(entry, folder, resources, context)),
            "PatchTransformer" => patch::apply(&plugin.settings()?, folder, resources, context),
            "PatchJson6902Transformer" => {
                let text = PatchText::of(&settings.json_op, &settings.path, folder, context)?;
                patch::apply_json6902(&text, settings.target.as_ref(), resources, context)
            }
            "PatchStrategicMergeTransformer" => {
                let mut patches = Vec::new();
                for path in &settings.paths {
                    patches.extend(patch::read_merge_patches(path, folder, context)?);
                }
                patches.extend(PatchText::inline(&settings.patches).documents(context)?);
                if patches.is_empty() {
                    Err(invalid("the patch is empty"))
                } else {
                    patch::merge_by_id(patches, resources, context)
                }
            }
            "ValueAddTransformer" => plugin.settings::<ValueAdd>()?.apply(folder, resources, context),
            "HashTransformer" => hash::add_suffixes(resources, context),
            _ => Err(plugin.unknown("transformer")),
        }
    }
}

fn subjects(mode: &str) -> Result<Subjects> {
    match mode {
        "" | "defaultOnly" => Ok(Subjects::NamedDefault),
        "allServiceAccounts" => Ok(Subjects::ServiceAccounts),
        "none" => Ok(Subjects::None),
        _ => Err(invalid("`setRoleBindingSubjects` must be defaultOnly, allServiceAccounts or none")),
    }
}
