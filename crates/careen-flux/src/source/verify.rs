//! What a source's `spec.verify` asks for. A signature never changes content, so no render waits for one.

use careen_cluster::objects::Data;
use careen_cluster::sources::Origin;
use careen_cluster::{Resource, Verification, sops};
use careen_yaml::{Value, from_value};

use crate::Kind;
use crate::planner::Planner;

impl Planner<'_> {
    /// The signature that `resource` asks for, if it asks for one.
    pub(crate) fn verification(&mut self, resource: &Resource) -> Option<Verification> {
        let spec = match resource.key.kind {
            Kind::HelmRelease => &resource.value["spec"]["chart"]["spec"],
            _ => &resource.value["spec"],
        };
        spec["verify"].as_map()?;
        Some(self.signed_artifact(resource, spec).unwrap_or_else(Verification::Unchecked))
    }

    /// The artifact and the keys to check it with. The error says why careen cannot check it.
    fn signed_artifact(&mut self, resource: &Resource, spec: &Value) -> Result<Verification, String> {
        let key = &resource.key;
        let verify = &spec["verify"];
        let (tree, holder) = match key.kind {
            Kind::OCIRepository => (self.tree(key), key.clone()),
            Kind::HelmChart | Kind::HelmRelease => {
                let chart = from_value(spec).map_err(|error| error.to_string())?;
                let chart = self.chart(key, chart).map_err(|error| error.to_string())?;
                // A release's HelmChart is made in its source's namespace, and finds its keys there.
                let holder = if key.kind == Kind::HelmChart { key } else { &chart.asked_for.source };
                (Ok(chart.tree().clone()), holder.clone())
            }
            kind => return Err(format!("careen does not check the signatures of a {kind}")),
        };
        if let Some(other) = verify["provider"].as_str().filter(|provider| *provider != "cosign") {
            return Err(format!("careen does not check {other} signatures"));
        }
        let name = verify["secretRef"]["name"].as_str().ok_or("careen does not check keyless signatures")?;
        let secret = holder.sibling(Kind::Secret, name);
        let keys = match self.find(&secret).as_deref() {
            Some(Resource { data: Data::Known(data), .. })
                if !sops::holds_placeholder(&data.clone().into()) =>
            {
                let public = data.iter().filter(|(name, _)| name.ends_with(".pub"));
                public.filter_map(|(_, pem)| pem.as_str().map(str::to_owned)).collect()
            }
            _ => return Err(format!("only the cluster has the keys in {secret}")),
        };
        match tree.map_err(|error| error.to_string())?.origin {
            Origin::Remote(request) => Ok(Verification::Signed { request, keys }),
            _ => Err("local files stand in for this source".to_owned()),
        }
    }
}
