//! The token service that a registry's challenge names.

use careen_limits::Limit;
use serde::Deserialize;

use crate::credentials::RegistryLogin;
use crate::fault::{Fault, Result};
use crate::http::{Call, Client, Route, Url, query_of};

pub(super) struct TokenRequest<'a> {
    pub realm: Url,
    pub service: &'a str,
    pub scopes: Vec<String>,
    pub route: &'a Route,
}

#[derive(Deserialize)]
struct Grant {
    token: Option<String>,
    access_token: Option<String>,
}

impl TokenRequest<'_> {
    /// Gives the value of an Authorization header.
    pub(super) fn send(&self, http: &Client, login: Option<&RegistryLogin>) -> Result<String> {
        let mut call = Call::get(self.realm.clone(), self.route.clone()).with_limit(Limit::FileBytes);
        if let Some(RegistryLogin::IdentityToken(token)) = login {
            call.form = Some(query_of(&[
                ("service", self.service),
                ("scope", &self.scopes.join(" ")),
                ("grant_type", "refresh_token"),
                ("client_id", "careen"),
                ("refresh_token", token),
            ]));
        } else {
            let mut wanted = vec![("service", self.service)];
            wanted.extend(self.scopes.iter().map(|scope| ("scope", scope.as_str())));
            call.url.query =
                format!("{}&{}", call.url.query, query_of(&wanted)).trim_start_matches('&').to_owned();
        }
        if let Some(RegistryLogin::Password(login)) = login {
            call = call.with_login(Some(login));
        }
        let response = http.send(&call)?;
        // A service need not know OAuth, and then it takes only a GET.
        if call.form.is_some() && response.status == 404 {
            return self.send(http, None);
        }
        let grant = serde_json::from_slice::<Grant>(&response.success()?.body).ok();
        match grant.and_then(|grant| grant.token.filter(|token| !token.is_empty()).or(grant.access_token)) {
            Some(token) => Ok(format!("Bearer {token}")),
            None => Err(Fault::lasting(format_args!("{} gave no token", call.url))),
        }
    }
}

/// What to ask for: all that the challenge names but the right to change anything, and the right to pull.
pub(super) fn scopes_for_reading(challenged: &str, repository: &str) -> Vec<String> {
    let changes = |action: &str| matches!(action, "push" | "delete" | "*") || action.contains("write");
    let mut scopes = Vec::new();
    for scope in challenged.split_whitespace() {
        match scope.strip_prefix("repository:").and_then(|rest| rest.rsplit_once(':')) {
            Some((name, actions)) => {
                let mut kept = Vec::from_iter(actions.split(',').filter(|action| !changes(action)));
                kept.retain(|action| !matches!(*action, "" | "pull"));
                kept.push("pull");
                scopes.push(format!("repository:{name}:{}", kept.join(",")));
            }
            // One word, such as ECR's `aws`.
            None if !scope.contains(':') => scopes.push(scope.to_owned()),
            None => {}
        }
    }
    if !scopes.iter().any(|scope| scope.starts_with("repository:")) {
        scopes.push(format!("repository:{repository}:pull"));
    }
    scopes
}

#[cfg(test)]
mod tests {
    use super::scopes_for_reading;

    #[test]
    fn a_token_is_only_ever_for_reading() {
        let cases = [
            ("", "repository:web:pull"),
            ("aws", "aws repository:web:pull"),
            ("repository:cache/web:pull,push", "repository:cache/web:pull"),
            ("repository:web:metadata_read,metadata_write,delete", "repository:web:metadata_read,pull"),
            ("repository:a:* registry:catalog:* repository:b:pull", "repository:a:pull repository:b:pull"),
        ];
        for (challenged, expected) in cases {
            assert_eq!(scopes_for_reading(challenged, "web").join(" "), expected);
        }
    }
}
