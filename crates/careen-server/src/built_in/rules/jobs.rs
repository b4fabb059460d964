//! Jobs and CronJobs.

use super::{Rules, cron, workloads};
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;
use crate::{Apply, Code};

const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const MAX_INDEXES: i64 = 100_000;

pub(super) const RULES: Rules = &[
    ("batch.v1.CronJobSpec", &[cron_job, schedule, time_zone]),
    ("batch.v1.Job", &[selector, indexed_host_names, update]),
    ("batch.v1.JobSpec", &[counts, restart_policy, indexes, failure_policy, success_policy]),
    ("batch.v1.PodFailurePolicyOnExitCodesRequirement", &[exit_codes]),
    ("batch.v1.PodFailurePolicyOnPodConditionsPattern", &[pod_condition]),
];

fn cron_job(spec: Field<'_>) {
    for name in ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"] {
        spec.key(name).at_least(0);
    }
    let job = spec.get("jobTemplate.spec");
    job.get("selector").forbid("will be auto-generated");
    if job.get("manualSelector").is_true() {
        job.get("manualSelector").invalid("is not supported in a CronJob");
    }
}

fn schedule(spec: Field<'_>) {
    let schedule = spec.get("schedule").require();
    if !schedule.text().contains("TZ") {
        cron::check_schedule(schedule.text()).unwrap_or_else(|reason| schedule.invalid(reason));
    } else if spec.release() >= 29 && !schedule.before().text().contains("TZ") {
        schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
    }
}

fn time_zone(spec: Field<'_>) {
    let zone = spec.get("timeZone");
    if zone.is_present() && !cron::is_time_zone(zone.text()) {
        zone.invalid(format!("unknown time zone `{}`", zone.text()));
    }
}

fn counts(spec: Field<'_>) {
    let names = [
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
        "backoffLimitPerIndex",
        "maxFailedIndexes",
    ];
    for name in names {
        spec.key(name).at_least(0);
    }
    let manager = spec.get("managedBy").must_be(Syntax::DomainPrefixedPath);
    if manager.text().len() > 63 {
        manager.invalid("may not be more than 63 bytes");
    }
}

fn restart_policy(spec: Field<'_>) {
    let policy = spec.get("template.spec.restartPolicy");
    if policy.is("Always") {
        policy.invalid("must be set in a Job; valid values: \"OnFailure\", \"Never\"");
    } else if policy.is("OnFailure") && spec.get("podFailurePolicy").is_present() {
        policy.invalid("only \"Never\" is supported when podFailurePolicy is specified");
    }
}

fn indexes(spec: Field<'_>) {
    let (completions, max_failed) = (spec.get("completions"), spec.get("maxFailedIndexes"));
    if max_failed.is_present() {
        spec.get("backoffLimitPerIndex").require_because("is required when maxFailedIndexes is specified");
    }
    if !spec.get("completionMode").is("Indexed") {
        for name in ["backoffLimitPerIndex", "maxFailedIndexes"] {
            spec.key(name).forbid("requires indexed completion mode");
        }
        return;
    }
    completions.require_because("is required when completion mode is Indexed");
    spec.get("parallelism").at_most(MAX_INDEXES);
    max_failed.at_most(MAX_INDEXES);
    if completions.is_present() && max_failed.number() > completions.number() {
        max_failed.invalid("must be less than or equal to completions");
    }
    if completions.number() > Some(MAX_INDEXES) && spec.get("backoffLimitPerIndex").is_present() {
        max_failed.require_because("must be specified when completions is above 100000").at_most(10_000);
    }
}

fn failure_policy(spec: Field<'_>) {
    if !spec.get("podFailurePolicy").is_present() {
        return;
    }
    spec.get("podReplacementPolicy").one_of(&["Failed"]);
    let pod = spec.get("template.spec");
    let container_names = &pod.get("containers").names() | &pod.get("initContainers").names();
    spec.get("podFailurePolicy.rules").at_most_items(20).each(|rule| {
        rule.exactly_one(&["onExitCodes", "onPodConditions"], "condition");
        rule.get("onPodConditions").at_most_items(20);
        if rule.get("action").is("FailIndex") && !spec.get("backoffLimitPerIndex").is_present() {
            rule.get("action").invalid("requires the backoffLimitPerIndex to be set");
        }
        let name = rule.get("onExitCodes.containerName");
        if name.is_present() && !container_names.contains(name.text()) {
            name.invalid("must be one of the container or initContainer names in the pod template");
        }
    });
}

fn exit_codes(requirement: Field<'_>) {
    let values = requirement.get("values").at_most_items(255);
    let codes = Vec::from_iter(values.items().map(Field::number));
    if !codes.is_sorted_by(|earlier, later| earlier < later) {
        values.invalid("must be ordered, and hold each code once");
    } else if requirement.get("operator").is("In") && codes.contains(&Some(0)) {
        values.invalid("must not be 0 for the In operator");
    }
}

fn pod_condition(pattern: Field<'_>) {
    pattern.get("type").must_be(Syntax::QualifiedName);
    pattern.get("status").one_of(&["True", "False", "Unknown"]);
}

fn success_policy(spec: Field<'_>) {
    let policy = spec.get("successPolicy");
    if !policy.is_present() {
        return;
    }
    if !spec.get("completionMode").is("Indexed") {
        return policy.invalid("requires indexed completion mode");
    }
    let completions = spec.get("completions").number().unwrap_or(0);
    policy.get("rules").at_most_items(20).each(|rule| {
        let (indexes, count) = (rule.get("succeededIndexes"), rule.get("succeededCount"));
        count.between(0..=completions);
        if !indexes.is_present() && !count.is_present() {
            rule.missing("at least one of succeededCount or succeededIndexes must be specified");
        } else if indexes.is_set() {
            match count_indexes(indexes.text(), completions) {
                Some(total) => _ = count.at_most(total),
                None => indexes.invalid("must be rising indexes below `completions`, such as `0,2-4`"),
            }
        }
    });
}

fn count_indexes(intervals: &str, completions: i64) -> Option<i64> {
    let (mut total, mut previous) = (0, -1);
    for interval in intervals.split(',') {
        let (first, last) = interval.split_once('-').unwrap_or((interval, interval));
        let (first, last): (i64, i64) = (first.parse().ok()?, last.parse().ok()?);
        if first <= previous || last >= completions || (interval.contains('-') && last <= first) {
            return None;
        }
        total += last - first + 1;
        previous = last;
    }
    Some(total)
}

/// Unless it is told not to, the server makes the selector, and labels the pods for it.
fn selector(job: Field<'_>) {
    let spec = job.get("spec");
    let (selector, labels) = (spec.get("selector"), spec.get("template.metadata.labels"));
    if spec.get("manualSelector").is_true() {
        selector.require();
        if selector.count() > 0 {
            workloads::selects_own_pods(spec);
        }
        return;
    }
    if job.is_update() {
        return;
    }
    let name = job.get("metadata.name");
    for label in NAME_LABELS.map(|key| labels.key(key)) {
        if label.is_present() && label.differs_from(name) {
            label.fault(Code::InvalidLabel, "must be the name of the Job");
        }
    }
    for key in UID_LABELS {
        labels.key(key).forbid("is auto-generated, unless `manualSelector` is true");
    }
    let is_generated =
        |(key, value): (&str, Field<'_>)| NAME_LABELS.contains(&key) && !value.differs_from(name);
    let asks_for_more = |requirement: Field<'_>| {
        matches!(requirement.get("operator").text(), "In" | "Exists")
            && ![NAME_LABELS, UID_LABELS].as_flattened().contains(&requirement.get("key").text())
    };
    if !selector.get("matchLabels").entries().all(is_generated)
        || selector.get("matchExpressions").items().any(asks_for_more)
    {
        selector.invalid("`selector` not auto-generated; leave it out, or set `manualSelector`");
    }
}

fn indexed_host_names(job: Field<'_>) {
    let name = job.get("metadata.name");
    if let Some(completions @ 1..) = job.get("spec.completions").number()
        && job.get("spec.completionMode").is("Indexed")
        && !Syntax::DnsLabel.allows(&format!("{}-{}", name.text(), completions - 1))
    {
        name.fault(
            Code::InvalidName,
            "will not be able to create pods: with its index, it is an invalid DNS label",
        );
    }
}

fn update(job: Field<'_>) {
    if !job.is_update() {
        return;
    }
    let spec = job.get("spec");
    if job.apply() == Apply::Replace && !spec.get("manualSelector").is_true() {
        let message = "field is immutable, and replacing the Job would remove the one that the server made";
        spec.get("selector").fault(Code::Immutable, message);
    }
    for name in [
        "selector",
        "completionMode",
        "podFailurePolicy",
        "backoffLimitPerIndex",
        "managedBy",
        "successPolicy",
    ] {
        spec.key(name).immutable();
    }
    spec.check(|spec| {
        let completions = spec.get("completions");
        if !spec.get("completionMode").is("Indexed") {
            completions.immutable();
        } else if completions.differs_from(spec.get("parallelism")) {
            completions.immutable_because("can only be modified in tandem with spec.parallelism");
        }
    });
    if spec.get("suspend").before().is_true() {
        template_of_suspended_job(spec.get("template"));
    } else {
        spec.get("template").immutable();
    }
}

/// A Job that has not started may still be told where to run.
fn template_of_suspended_job(template: Field<'_>) {
    for (name, field) in template.get("spec").changed_entries() {
        match name {
            "nodeSelector" | "tolerations" | "schedulingGates" => {}
            "affinity" => {
                ["podAffinity", "podAntiAffinity"].into_iter().for_each(|name| field.key(name).immutable())
            }
            "containers" | "initContainers" if field.release() >= 36 => {
                field.immutable_but_for("resources", "field is immutable")
            }
            _ => field.immutable(),
        }
    }
}
