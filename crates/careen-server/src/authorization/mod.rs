//! Role-based access control: what the cluster's roles and bindings let a ServiceAccount do.

mod roles;
mod rules;

use std::fmt;

use careen_kube::Identity;
use careen_yaml::Value;

use self::rules::Action;
use crate::{Cluster, Code, Fault, Request, Schemas};

const GROUP: &str = "rbac.authorization.k8s.io";

/// A ServiceAccount that a client acts as.
#[derive(Debug, Clone, Copy)]
pub struct Account<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

/// The account's name as a user.
impl fmt::Display for Account<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "system:serviceaccount:{}:{}", self.namespace, self.name)
    }
}

/// What a client asks to do with an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Get,
    List,
    Create,
    Update,
    Patch,
    Delete,
}

impl Verb {
    fn name(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::List => "list",
            Self::Create => "create",
            Self::Update => "update",
            Self::Patch => "patch",
            Self::Delete => "delete",
        }
    }
}

impl Schemas {
    /// Why the cluster's roles do not let `account` do this, if they do not.
    pub fn authorize(
        &self,
        account: Account<'_>,
        verb: Verb,
        object: Identity<'_>,
        cluster: &dyn Cluster,
    ) -> Option<Fault> {
        let (resource, group) = (&self.resource_of(object), object.group);
        let name = if verb == Verb::List { "" } else { object.name };
        // A binding within a namespace gives rights over the Namespace object too.
        let namespace = if object.is("", "Namespace") { name } else { object.namespace };
        let verb = verb.name();
        if roles::allow(account, namespace, Action::OnResource { verb, group, resource, name }, cluster) {
            return None;
        }
        let place = if namespace.is_empty() {
            "at the cluster scope".into()
        } else {
            format!("in the namespace \"{namespace}\"")
        };
        let message = format!(
            "User \"{account}\" cannot {verb} resource \"{resource}\" in API group \"{group}\" {place}"
        );
        Some(Fault::new(Code::Forbidden, &[], message))
    }

    /// Why `account` may not write this role or binding, if it grants rights that the account lacks.
    pub fn check_escalation(
        &self,
        account: Account<'_>,
        request: Request<'_>,
        cluster: &dyn Cluster,
    ) -> Option<Fault> {
        let Identity { group: GROUP, kind, namespace, name } = Identity::of(request.object) else {
            return None;
        };
        let reference = &request.object["roleRef"];
        let is_binding = kind.ends_with("Binding");
        // These two verbs exist to make exceptions.
        let (verb, kind, name) = match is_binding {
            true => ("bind", reference["kind"].as_str()?, reference["name"].as_str()?),
            false => ("escalate", kind, name),
        };
        let resource = if kind == "Role" { "roles" } else { "clusterroles" };
        if roles::allow(
            account,
            namespace,
            Action::OnResource { verb, group: GROUP, resource, name },
            cluster,
        ) {
            return None;
        }
        let granted: Vec<&Value> = if is_binding {
            match roles::referred_to(reference, namespace, cluster) {
                Some(role) => roles::rules_of(role, cluster),
                // The server has more roles of its own than careen lists.
                None if name.starts_with("system:") || careen_kube::is_placeholder_in(name) => return None,
                None => {
                    return Some(Fault::new(
                        Code::Forbidden,
                        &["roleRef"],
                        format!("{kind} \"{name}\" not found"),
                    ));
                }
            }
        } else if request.object["aggregationRule"].is_null() {
            roles::rules_of(request.object, cluster)
        } else {
            // It may come to hold any right at all.
            roles::rules_of(roles::default_role("cluster-admin")?, cluster)
        };
        let held = Vec::from_iter(roles::rules_for(account, namespace, cluster));
        let lacking = rules::first_not_held(&granted, &held)?;
        let message = format!(
            "user \"{account}\" is attempting to grant RBAC permissions not currently held: {lacking}"
        );
        Some(Fault::new(Code::Forbidden, &[if is_binding { "roleRef" } else { "rules" }], message))
    }
}
