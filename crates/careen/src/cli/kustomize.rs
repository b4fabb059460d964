//! `careen kustomize`: the flags and the output of `kustomize build`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen::files::{Files, Host};
use careen::kustomize::{self, Build, HelmOptions, LoadRestriction, Options, Order};
use careen::review::explain;
use clap::{Args, ValueEnum};

use super::explain::ExplainFlags;
use super::fetching::{FetchFlags, Preferences};
use super::output::{self, Failure};
use super::switches::with_optional_value;

#[derive(Args)]
#[command(mut_args = with_optional_value)]
pub(super) struct Kustomize {
    /// The folder or URL of the kustomization, with or without `build` before it [default: .]
    #[arg(value_name = "DIR", num_args = 0..=2)]
    words: Vec<String>,

    /// Write to this file, or to one file for each object if it is a folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Whether a kustomization may name files outside its own folder
    #[arg(long, value_enum, default_value_t = Restrictor::RootOnly, value_name = "RULE")]
    load_restrictor: Restrictor,

    /// The order of the output, where the kustomization has no `sortOptions` [default: legacy]
    #[arg(long, value_enum, value_name = "ORDER")]
    reorder: Option<Reorder>,

    /// Add the label app.kubernetes.io/managed-by
    #[arg(long)]
    enable_managedby_label: bool,

    /// Render `helmCharts`, with careen's own engine
    #[arg(long)]
    enable_helm: bool,

    /// The Kubernetes version that charts see
    #[arg(long, value_name = "VERSION")]
    helm_kube_version: Option<String>,

    /// More API versions for charts to see
    #[arg(long, value_name = "VERSION")]
    helm_api_versions: Vec<String>,

    #[command(flatten)]
    fetching: FetchFlags,

    #[command(flatten)]
    explain: ExplainFlags,

    #[command(flatten)]
    plugin_flags: PluginFlags,
}

// Accepted so that scripts run unchanged. A plugin that is not built in is still refused, by name.
#[derive(Args)]
struct PluginFlags {
    /// As in kustomize, this turns on `--enable-helm`.
    #[arg(long, hide = true)]
    enable_alpha_plugins: bool,
    #[arg(long, hide = true)]
    enable_exec: bool,
    #[arg(long, hide = true)]
    helm_command: Option<String>,
    #[arg(long, hide = true)]
    helm_debug: bool,
    #[arg(long, hide = true)]
    as_current_user: bool,
    #[arg(long, hide = true)]
    network: bool,
    #[arg(long, hide = true)]
    network_name: Option<String>,
    #[arg(long, hide = true)]
    mount: Vec<String>,
    #[arg(short, long, hide = true)]
    env: Vec<String>,
    #[arg(long, hide = true)]
    stack_trace: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Restrictor {
    #[value(name = "LoadRestrictionsRootOnly")]
    RootOnly,
    #[value(name = "LoadRestrictionsNone")]
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum Reorder {
    Legacy,
    None,
}

impl Kustomize {
    pub(super) fn run(self) -> Result<(), Failure> {
        if let Some(target) = self.explain.target()? {
            let files: Arc<dyn Files> = Arc::new(Host);
            let here = Host.real_path(".")? + "/";
            let shown = |path: &str| path.strip_prefix(&here).unwrap_or(path).to_owned();
            return self.explain.print(&explain::of_overlay(
                &target,
                &files,
                self.folder()?,
                &self.options(),
                &shown,
            )?);
        }
        careen_threads::volunteer();
        let built = kustomize::build(&Host, &careen_files::host_path(self.folder()?), &self.options())?;
        for warning in &built.warnings {
            output::warn(warning);
        }
        match &self.output {
            None => output::print_pieces(&built.yaml_pieces())?,
            Some(folder) if folder.is_dir() => write_each(&built, folder)?,
            Some(file) => output::write_atomically(file, built.to_yaml().as_bytes())?,
        }
        // The process is about to end, and freeing a large tree takes as long as writing it.
        std::mem::forget(built);
        Ok(())
    }

    fn folder(&self) -> Result<&str, Failure> {
        match self.words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => Ok("."),
            // A lone `build` is the verb, unless a kustomization lies in a folder of that name.
            ["build"] if !matches!(kustomize::find_kustomization(&Host, "build"), Ok(Some(_))) => Ok("."),
            [folder] | ["build", folder] => Ok(folder),
            _ => Err(Failure::new("specify one path to a folder with a kustomization")),
        }
    }

    fn options(&self) -> Options {
        let helm = HelmOptions {
            files: Arc::new(Host),
            kube_version: self.helm_kube_version.clone(),
            api_versions: self.helm_api_versions.clone(),
        };
        Options {
            load_restriction: match self.load_restrictor {
                Restrictor::RootOnly => LoadRestriction::RootOnly,
                Restrictor::None => LoadRestriction::None,
            },
            order: self.reorder.map(|reorder| match reorder {
                Reorder::Legacy => Order::Legacy,
                Reorder::None => Order::Fifo,
            }),
            managed_by_label: self.enable_managedby_label,
            helm: (self.enable_helm || self.plugin_flags.enable_alpha_plugins).then_some(helm),
            resolver: Some(self.fetching.network(Preferences::default()).resolver()),
            threads: true,
            observed: false,
            chart_context: None,
        }
    }
}

fn write_each(built: &Build, folder: &Path) -> Result<(), Failure> {
    for (name, object) in built.by_file_name()? {
        output::write_inside(folder, name.as_ref(), careen::yaml::to_yaml(&object.value).as_bytes())?;
    }
    Ok(())
}
