//! Runs the scripts of action.yml through the life of one pull request, against a forge on loopback.

mod forge;
mod releases;
mod runner;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use self::forge::{FORKS_TOKEN, Forge, TOKEN, git_login};
use self::runner::Job;
use crate::Result;
use crate::system::{copy_folder, output, root};

/// A valid name for a folder and a branch, which a shell would act on.
const ODD: &str = "$(touch${IFS}ran)'\"<b>";

#[derive(clap::Args)]
pub(crate) struct Action {
    /// What `cargo xtask dist` made
    archive: PathBuf,
}

struct PullRequest {
    folder: TempDir,
    forge: Forge,
    digest: String,
}

/// How a workflow has run actions/checkout.
#[derive(Clone, Copy, Default)]
struct Checkout {
    /// `persist-credentials: false`
    drops_login: bool,
    /// `path`
    subfolder: &'static str,
    /// As in a container job.
    has_other_owner: bool,
    /// The event is `pull_request_target`, whose own commit is the base's.
    is_for_target: bool,
    /// What that event gets unless the workflow names the merge commit.
    is_of_base: bool,
}

impl Action {
    pub(crate) fn run(self) -> Result<()> {
        let request = PullRequest::open(fs::read(&self.archive)?)?;
        let comments = || request.forge.comments(true);
        let is_only = |text: &str| matches!(&comments()[..], [only] if only.contains(text));

        let job = request.push(("", ""), &[])?;
        expect("no change makes no comment", job.passed && comments().is_empty(), &job)?;
        let job = request.push(("1.4.2", "1.4.3"), &[("inputs.token", FORKS_TOKEN)])?;
        let is_kept = job.log.contains("::warning::") && job.summary.contains("web:1.4.3");
        expect("a fork's diff is in the summary", job.passed && is_kept && comments().is_empty(), &job)?;
        let job = request.push(("1.4.2", "1.4.3"), &[])?;
        expect(
            "a change makes a comment",
            job.passed && is_only("web:1.4.3") && !job.log.contains(TOKEN),
            &job,
        )?;

        let copy = comments().concat();
        request.forge.add_comments_of_people(120, &copy);
        let job = request.push(("1.4.2", "1.4.4"), &[("inputs.base", ODD)])?;
        let is_untouched = request.forge.comments(false).iter().all(|text| *text == copy);
        expect(
            "the next one updates it, and nobody's copy of it",
            job.passed && is_only("web:1.4.4") && is_untouched,
            &job,
        )?;
        let job = request.push(("256Mi", "256MB"), &[])?;
        let is_reported = job.log.contains("::error file=") && is_only("`careen test` failed");
        expect("a failed test fails the job, after the comment", !job.passed && is_reported, &job)?;
        let gate = [("inputs.deny", "pruned, major-version")];
        let job = request.push(("1.4.2", "1.5.0"), &gate)?;
        expect("a change with no hazard passes the gate", job.passed && is_only("web:1.5.0"), &job)?;
        let job = request.push(("1.4.2", "2.0.0"), &gate)?;
        expect("a denied hazard fails the job", !job.passed && is_only("[major-version]"), &job)?;
        let job = request.push(("1.4.2", "[unclosed"), &[("inputs.test", "false")])?;
        let is_reported = is_only("`careen diff` failed") && job.outputs.contains("changed=true");
        expect("a render that newly fails is a change, and fails the job", !job.passed && is_reported, &job)?;
        let job = request.push(("", ""), &[("inputs.base", "--absent")])?;
        expect(
            "a failed diff does not read as no change",
            !job.passed && is_only("`careen diff` failed"),
            &job,
        )?;
        let job = request.push(("", ""), &[])?;
        expect("a change that is taken back says so", job.passed && is_only("No object changes"), &job)?;
        let job = request.push(("", ""), &[("inputs.sha256", &"0".repeat(64))])?;
        expect("another archive is refused", !job.passed && job.log.contains("checksum"), &job)?;
        let of_argo = format!("{ODD}/argocd");
        let job = request.push(("1.4.2", "1.4.6"), &[("inputs.path", &of_argo)])?;
        let is_reviewed = matches!(&comments()[..], [_, second] if second.contains("shop/api:1.4.6"));
        expect("an Argo CD repository gets a comment of its own", job.passed && is_reviewed, &job)?;
        other_checkouts(&request)?;
        releases::check(&request.forge, &request.digest, &self.archive)
    }
}

fn other_checkouts(request: &PullRequest) -> Result<()> {
    let usual = Checkout::default();
    let (without_login, for_target) =
        (Checkout { drops_login: true, ..usual }, Checkout { is_for_target: true, ..usual });
    let all_at_once = Checkout { subfolder: "fleet/", has_other_owner: true, ..without_login };
    let cases = [
        ("the token fetches the base", without_login, ""),
        ("the token fetches a branch", without_login, ODD),
        ("the token fetches a tag", without_login, "v1"),
        ("the checkout may be in a subfolder", Checkout { subfolder: "fleet/", ..usual }, ""),
        ("another user may own the checkout", Checkout { has_other_owner: true, ..usual }, ""),
        ("all of these go together", all_at_once, ""),
        ("pull_request_target finds the base of the merge commit", for_target, ""),
    ];
    for (what, checkout, base) in cases {
        let job = request.push_with(checkout, ("1.4.2", "1.4.5"), &[("inputs.base", base)])?;
        let is_quiet = !job.log.contains(TOKEN) && !job.log.contains(&git_login(TOKEN)["Basic ".len()..]);
        expect(what, job.passed && job.summary.contains("web:1.4.5") && is_quiet, &job)?;
    }

    let of_base = Checkout { is_of_base: true, ..for_target };
    for base in ["", "main"] {
        let job = request.push_with(of_base, ("1.4.2", "1.4.5"), &[("inputs.base", base)])?;
        expect(
            "a base compared with itself fails",
            !job.passed && job.summary.contains("the base itself"),
            &job,
        )?;
    }
    let on_push = [("inputs.base", "main"), ("github.event.pull_request.number", "")];
    let job = request.push_with(of_base, ("", ""), &on_push)?;
    expect(
        "outside a pull request that is a warning",
        job.passed && job.log.contains("::warning::The checkout"),
        &job,
    )
}

fn expect(what: &str, holds: bool, job: &Job) -> Result<()> {
    if !holds {
        return Err(format!("it does not hold that {what}:\n{}", job.log).into());
    }
    println!("ok: {what}");
    Ok(())
}

impl PullRequest {
    fn open(archive: Vec<u8>) -> Result<Self> {
        let digest = hex::encode(Sha256::digest(&archive));
        let folder = tempfile::tempdir()?;
        let request = Self { forge: Forge::start(archive, folder.path().to_owned()), folder, digest };
        copy_folder(&root().join("examples"), &request.folder.path().join("origin").join(ODD))?;
        for arguments in [
            &["init", "-qb", "main"][..],
            &["add", "."],
            &["commit", "-qm", "Start"],
            &["branch", ODD],
            &["tag", "v1"],
        ] {
            request.git(arguments)?;
        }
        Ok(request)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]);
        output(git.args(arguments).current_dir(self.folder.path().join("origin")))
    }

    fn push(&self, edit: (&str, &str), inputs: &[(&str, &str)]) -> Result<Job> {
        self.push_with(Checkout::default(), edit, inputs)
    }

    /// Runs the action on a shallow clone, as actions/checkout makes one.
    fn push_with(
        &self,
        checkout: Checkout,
        (old, new): (&str, &str),
        inputs: &[(&str, &str)],
    ) -> Result<Job> {
        let (origin, workspace) = (self.folder.path().join("origin"), tempfile::tempdir()?);

        self.git(&["checkout", "-qB", "change", "main"])?;
        for file in ["apps/production/values.yaml", "argocd/environments/production.yaml"] {
            let values = origin.join(ODD).join(file);
            fs::write(&values, fs::read_to_string(&values)?.replace(old, new))?;
        }
        self.git(&["commit", "-qam", "Change", "--allow-empty"])?;
        self.git(&["checkout", "-qB", "merge", "main"])?;
        self.git(&["merge", "-q", "--no-ff", "--no-edit", "change"])?;

        let api = self.forge.server.url();
        let clone = workspace.path().join(checkout.subfolder).display().to_string();
        let (key, branch) =
            (format!("http.{api}/.extraheader"), if checkout.is_of_base { "main" } else { "merge" });
        let login = format!("{key}=Authorization: {}", git_login(TOKEN));
        self.git(&[
            "clone",
            "-q",
            "--depth=1",
            "--no-tags",
            "-b",
            branch,
            "-c",
            &login,
            &format!("{api}/origin"),
            &clone,
        ])?;
        if checkout.drops_login {
            self.git(&["-C", &clone, "config", "--unset", &key])?;
        }

        let (reference, own) =
            if checkout.is_for_target { ("refs/heads/main", "main") } else { ("refs/pull/7/merge", "merge") };
        let (commit, head) = (self.git(&["rev-parse", own])?, self.git(&["rev-parse", "change"])?);
        let usual = [
            ("github.token", TOKEN),
            ("github.event.pull_request.number", "7"),
            ("github.event.pull_request.head.sha", head.trim()),
            ("inputs.archive", &format!("{api}/careen.tar.gz")),
            ("inputs.sha256", &self.digest),
            ("inputs.path", &format!("{}{ODD}", checkout.subfolder)),
        ];
        let variables = [
            ("GITHUB_API_URL", &*api),
            ("GITHUB_REPOSITORY", "team/fleet"),
            ("GITHUB_JOB", "review"),
            ("GITHUB_SERVER_URL", &api),
            ("GITHUB_REF", reference),
            // git's own switch, since only root could give the files away.
            ("GIT_TEST_ASSUME_DIFFERENT_OWNER", if checkout.has_other_owner { "1" } else { "0" }),
            ("GITHUB_SHA", commit.trim()),
        ];
        let job = runner::run(workspace.path(), &[&usual[..], inputs].concat(), &variables)?;
        if workspace.path().join("ran").exists() {
            return Err("an input was run as code".into());
        }
        Ok(job)
    }
}
