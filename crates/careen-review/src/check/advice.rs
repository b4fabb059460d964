//! What to do about each sort of finding.

use super::Code;

impl Code {
    /// What usually causes it and what to do about it, where there is more to say than [`Self::meaning`].
    pub fn advice(self) -> Option<&'static str> {
        ADVICE.iter().find(|(code, _)| *code == self).map(|(_, advice)| *advice)
    }
}

const ADVICE: &[(Code, &str)] = &[
    (
        Code::Render,
        "The message is the error of Helm, Kustomize or the source. If it names a ConfigMap or Secret that only the \
         cluster has, set `supply` or `allow-missing-kinds`. If a source is out of reach, map it under [sources].",
    ),
    (
        Code::InvalidName,
        "Most names take lower-case letters, digits and `-`. A prefix, or a release's name, can make one too long.",
    ),
    (
        Code::InvalidLabel,
        "A label's value holds at most 63 letters, digits, `-`, `_` and `.`. A version with a `+` is a common cause.",
    ),
    (Code::MissingNamespace, "Give the object a namespace, or set one in its kustomization or its producer."),
    (Code::UnservedApi, "Move to a version that is served. Check too that `kube-version` is your cluster's."),
    (Code::WrongType, "Often a number or `true` stands where text is needed, and wants quotes."),
    (Code::MissingField, "Add the field. If it is there, look at its indentation and spelling."),
    (
        Code::UnknownField,
        "Look at the field's spelling and indentation. If it is new in Kubernetes, check `kube-version`.",
    ),
    (Code::InvalidValue, "The message has the format, bound or rule that the API server holds the value to."),
    (
        Code::Immutable,
        "Undo the edit, or have the object replaced. `careen diff` says how, and what is lost by it.",
    ),
    (
        Code::PolicyDenied,
        "The message names the policy. Change the object, or exempt it in the policy's binding.",
    ),
    (
        Code::Forbidden,
        "Grant the right to the account that applies the object, or ask for less in the object.",
    ),
    (
        Code::RefusedByController,
        "The message names the rule. Most are set by the controller's flags in the repository.",
    ),
    (Code::Unhealthy, "Mend the producer that it waits for. Excusing that one's errors excuses this too."),
    (Code::NeverReady, "Resume the dependency, correct the expression, or take it out of `dependsOn`."),
    (Code::BadSignature, "Sign the artifact, or add the public key that signed it to the source's Secret."),
    (
        Code::DroppedField,
        "The object is applied, and the field does nothing. Look at its spelling and indentation.",
    ),
    (
        Code::UnknownNamespace,
        "Add the Namespace to the repository. If something else makes it, list it in a file under `supply`.",
    ),
    (
        Code::UnknownKind,
        "Add the CRD to the repository. If something else installs it, list it in a file under `supply`, which also \
         has its objects checked.",
    ),
    (
        Code::MissingReference,
        "Correct the name, or add the object. If it is made by hand, set `supply` or `allow-missing-kinds`.",
    ),
    (
        Code::BootstrapOrder,
        "A running cluster does not mind, but a rebuilt one is stuck. Move what is needed into an earlier producer.",
    ),
    (
        Code::SelectsNothing,
        "Compare the selector with the labels of the pod template, not those of its workload.",
    ),
    (Code::UnmatchedPatch, "Correct the target's kind, name or namespace, or remove the patch."),
    (Code::EmptyVariable, "Set the variable, or give it a default. Write `$${VAR}` to keep it for a script."),
    (Code::Undecrypted, "Give the producer `spec.decryption`. It is not inherited from a parent."),
    (Code::UnrecognisedField, "Look at its spelling. A newer careen may know the field."),
    (Code::Unconfirmed, "To have it decided, list what only the cluster has in a file under `supply`."),
    (Code::OptionalApi, "If your cluster serves it, name it in `api-versions`."),
    (Code::DeprecatedApi, "Move to its successor before you upgrade the cluster."),
    (
        Code::DuplicateObject,
        "Leave the object to one producer. If either prunes, removing it there deletes it.",
    ),
    (Code::OrphanFile, "List the file in a kustomization's `resources`, or delete it."),
    (Code::UnsubstitutedSecret, "Write the Secret with `stringData`, in place of a generator."),
    (
        Code::UnusedValue,
        "Look at its spelling and indentation, and at whether a new version of the chart has renamed it.",
    ),
    (
        Code::UncheckedRule,
        "The cluster will evaluate the rule. Nothing is known to be wrong with the object.",
    ),
    (Code::NoPods, "Change the pod template, or the namespace's Pod Security level or LimitRange."),
    (
        Code::UncheckedSignature,
        "The cluster will check it. For keyless signing, put this code under `allow` in [levels].",
    ),
    (
        Code::UnusedAllow,
        "Remove the table if its finding is mended. Otherwise compare its globs with the report.",
    ),
    (Code::NoSchema, "Add the kind's CRD to the repository or to a file under `supply`, or pass --schemas."),
    (
        Code::Regenerated,
        "Give the chart a fixed value or an existing Secret, or have the field's differences ignored.",
    ),
    (
        Code::UnansweredGenerator,
        "List the clusters' Secrets, or the generator's answer, in a file under `supply`.",
    ),
    (
        Code::NotFollowed,
        "Move it to the controller's namespace, or have the controller watch the one that it is in.",
    ),
];
