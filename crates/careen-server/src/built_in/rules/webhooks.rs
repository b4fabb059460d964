//! What extends the server: webhooks, admission policies and aggregated APIs.

use careen_go::url::Url;
use foldhash::HashSet;

use super::Rules;
use crate::Code;
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

pub(super) const RULES: Rules = &[
    (
        "admissionregistration.v1.AuditAnnotation",
        &[|annotation| _ = annotation.get("key").must_be(Syntax::LabelValue)],
    ),
    (
        "admissionregistration.v1.MatchCondition",
        &[|condition| _ = condition.get("name").must_be(Syntax::QualifiedName)],
    ),
    ("admissionregistration.v1.MutatingWebhook", &[webhook]),
    ("admissionregistration.v1.MutatingWebhookConfiguration", &[unique_webhooks]),
    ("admissionregistration.v1.NamedRuleWithOperations", &[rule]),
    ("admissionregistration.v1.ParamKind", &[parameter_kind]),
    ("admissionregistration.v1.ParamRef", &[parameter_reference]),
    ("admissionregistration.v1.RuleWithOperations", &[rule]),
    ("admissionregistration.v1.ServiceReference", &[service]),
    ("admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec", &[binding]),
    ("admissionregistration.v1.ValidatingAdmissionPolicySpec", &[policy]),
    ("admissionregistration.v1.ValidatingWebhook", &[webhook]),
    ("admissionregistration.v1.ValidatingWebhookConfiguration", &[unique_webhooks]),
    ("admissionregistration.v1.Validation", &[validation]),
    ("admissionregistration.v1.WebhookClientConfig", &[client_config]),
    ("apiregistration.v1.APIServiceSpec", &[api_service]),
];

fn unique_webhooks(configuration: Field<'_>) {
    let mut names = Unique::default();
    configuration.get("webhooks").each(|webhook| names.add(webhook.get("name")));
}

fn webhook(webhook: Field<'_>) {
    webhook.get("sideEffects").one_of(&["None", "NoneOnDryRun"]);
    webhook.get("matchConditions").at_most_items(64);
    webhook.get("name").require().must_be(Syntax::DnsSubdomain).check(|name| {
        if name.text().split('.').count() < 3 {
            name.fault(
                Code::InvalidName,
                "should be a domain with at least three segments separated by dots",
            );
        }
    });
    webhook.get("timeoutSeconds").check(|timeout| {
        if timeout.number().is_some_and(|seconds| !(1..=30).contains(&seconds)) {
            timeout.invalid("the timeout value must be between 1 and 30 seconds");
        }
    });
    let (versions, mut seen) = (webhook.get("admissionReviewVersions").require(), Unique::default());
    versions.each(|version| seen.add(version.must_be(Syntax::Dns1035Label)));
    if !versions.has("v1") && !versions.has("v1beta1") {
        versions.invalid("must include at least one of v1, v1beta1");
    }
}

fn rule(rule: Field<'_>) {
    for name in ["operations", "apiGroups", "apiVersions"] {
        rule.key(name).require().check(|list| {
            if list.count() > 1 && list.has("*") {
                list.invalid(format!("if '*' is present, must not specify other {name}"));
            }
        });
    }
    rule.get("apiVersions").each(|version| _ = version.require());
    let mut names = Unique::default();
    for name in rule.get("resourceNames").items().filter(|name| name.is_set()) {
        names.add(name.must_be(Syntax::PathSegment));
    }

    let resources = rule.get("resources").require();
    let mut earlier = HashSet::default();
    for resource in resources.items() {
        let is_covered = match resource.require().text().split_once('/') {
            Some((name, part)) => {
                earlier.contains(&*format!("{name}/*")) || earlier.contains(&*format!("*/{part}"))
            }
            None => false,
        };
        if is_covered {
            resource.invalid("must not be specified after a wildcard that covers it");
        }
        earlier.insert(resource.text());
    }
    // Of the names without a subresource, the server only minds the last.
    let last_whole = resources.items().map(Field::text).filter(|name| !name.contains('/')).last();
    if earlier.contains("*/*") && resources.count() > 1 {
        resources.invalid("if '*/*' is present, must not specify other resources");
    } else if earlier.contains("*") && last_whole != Some("*") {
        resources.invalid("if '*' is present, must not specify other resources without subresources");
    }
}

fn client_config(config: Field<'_>) {
    config.exactly_one(&["url", "service"], "destination");
    let field = config.get("url");
    if !field.is_present() {
        return;
    }
    let complaint = match Url::parse(field.text().as_bytes()) {
        Err(_) => "url must be a valid URL",
        Ok(url) if url.scheme != b"https" => "'https' is the only allowed URL scheme",
        Ok(url) if url.host.is_empty() => "host must be specified",
        Ok(url) if url.user.is_some() => "user information is not permitted in the URL",
        Ok(url) if !url.fragment.is_empty() => "fragments are not permitted in the URL",
        Ok(url) if !url.query.is_empty() => "query parameters are not permitted in the URL",
        Ok(_) => return,
    };
    field.invalid(format!("{complaint}; desired format: https://host[/path]"));
}

fn service(service: Field<'_>) {
    service.get("port").port();
    let path = service.get("path");
    match path.text().strip_prefix('/') {
        Some("") => {}
        Some(rest) => rest
            .strip_suffix('/')
            .unwrap_or(rest)
            .split('/')
            .for_each(|segment| path.check_text(segment, Syntax::DnsSubdomain)),
        None if path.is_set() => path.invalid("must start with a '/'"),
        None => {}
    }
}

fn policy(spec: Field<'_>) {
    if spec.get("matchConstraints").require().is_present() {
        spec.get("matchConstraints.resourceRules").require();
    }
    if spec.set_among(&["validations", "auditAnnotations"]).count() == 0 {
        spec.get("validations").missing("validations or auditAnnotations must contain at least one item");
    }
    spec.get("variables").each(|variable| {
        let name = variable.get("name");
        let is_word = name.text().chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || name.text().starts_with(char::is_numeric) {
            name.fault(Code::InvalidName, "must be a valid CEL identifier");
        }
    });
}

fn validation(validation: Field<'_>) {
    validation.get("reason").one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    let message = validation.get("message");
    if message.text().trim().contains('\n') {
        message.invalid("must not contain line breaks");
    }
}

fn parameter_kind(kind: Field<'_>) {
    let api_version = kind.get("apiVersion").require();
    let (group, version) = api_version.text().rsplit_once('/').unwrap_or(("", api_version.text()));
    api_version.check_text(version, Syntax::Dns1035Label);
    if !group.is_empty() {
        api_version.check_text(group, Syntax::DnsSubdomain);
    }
    let name = kind.get("kind").require();
    name.check_text(&name.text().to_lowercase(), Syntax::Dns1035Label);
}

fn binding(spec: Field<'_>) {
    spec.get("policyName").require().must_be(Syntax::DnsSubdomain);
    let actions = spec.get("validationActions").require_because("at least one validation action is required");
    if actions.has("Deny") && actions.has("Warn") {
        actions.invalid("must not contain both Deny and Warn");
    }
}

fn parameter_reference(reference: Field<'_>) {
    reference.exactly_one(&["name", "selector"], "parameter");
    reference.get("name").must_be(Syntax::PathSegment);
    reference.get("parameterNotFoundAction").require().one_of(&["Allow", "Deny"]);
}

fn api_service(spec: Field<'_>) {
    spec.get("group").must_be(Syntax::DnsSubdomain);
    spec.get("version").require().must_be(Syntax::Dns1035Label);
    spec.get("groupPriorityMinimum").between(1..=20_000);
    spec.get("versionPriority").between(1..=1000);
    let (service, skips_verification) = (spec.get("service"), spec.get("insecureSkipTLSVerify"));
    if !service.is_present() {
        spec.get("caBundle").forbid("local APIs may not have a caBundle");
        return skips_verification.forbid("local APIs may not have insecureSkipTLSVerify");
    }
    service.get("namespace").require();
    service.get("name").require();
    service.get("port").port();
    if spec.get("caBundle").is_present() {
        skips_verification.forbid("may not be true if caBundle is present");
    }
}
