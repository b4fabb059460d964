//! The spellings of one source's URL.

use careen_go::url::unescape;

/// A URL without what differs between spellings: the login, the usual port, the case of the host, a final slash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    transport: Transport,
    host: String,
    /// `None` if it is the usual one.
    port: Option<String>,
    steps: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Transport {
    /// http or https.
    Web,
    Ssh,
    /// By its scheme, which a local path lacks.
    Other(String),
}

impl Address {
    /// Takes scp's `user@host:path` too.
    pub fn new(url: &str) -> Self {
        let (scheme, authority, path) = match (url.split_once("://"), url.split_once(':')) {
            (Some((scheme, rest)), _) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                (scheme.to_ascii_lowercase(), authority, path)
            }
            (None, Some((authority, path))) if !authority.contains('/') => {
                ("ssh".to_owned(), authority, path)
            }
            (None, _) => (String::new(), "", url),
        };
        let server = authority.rsplit('@').next().unwrap_or_default().to_lowercase();
        let (host, port) = match server.rsplit_once(':').filter(|(_, port)| !port.contains(']')) {
            Some((host, port)) => (host, Some(port)),
            None => (&*server, None),
        };
        let is_usual = |port: &&str| matches!((&*scheme, *port), ("http", "80") | ("https" | "oci", "443"));
        Self {
            port: port.filter(|port| !is_usual(port)).map(str::to_owned),
            host: match host {
                "index.docker.io" | "registry-1.docker.io" => "docker.io".to_owned(),
                host => host.to_owned(),
            },
            steps: path.split('/').filter(|step| !step.is_empty()).map(str::to_owned).collect(),
            transport: match &*scheme {
                "http" | "https" => Transport::Web,
                "ssh" | "git+ssh" | "git" => Transport::Ssh,
                _ => Transport::Other(scheme),
            },
        }
    }

    /// A part of `url` that all its spellings share, to look it up by.
    pub fn name_in(url: &str) -> String {
        let last = url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
        let mut name = plain(last);
        name.truncate(name.strip_suffix(".git").unwrap_or(&name).len());
        name
    }

    /// The host, if this is reached by ssh, whose settings may have another name for it.
    pub fn ssh_host(&self) -> Option<&str> {
        (self.transport == Transport::Ssh).then_some(&self.host)
    }

    /// This path on the ssh server `host`.
    pub fn on_ssh_host(&self, host: &str) -> String {
        format!("ssh://{host}/{}", self.steps.join("/"))
    }

    /// What follows `prefix` in this address, with a slash before each step. `None` unless it starts so.
    pub fn after(&self, prefix: &Self) -> Option<String> {
        let is_same_server =
            self.transport == prefix.transport && self.host == prefix.host && self.port == prefix.port;
        self.steps.strip_prefix(&*prefix.steps).filter(|_| is_same_server).map(with_slashes)
    }

    /// As [`Self::after`] for a git repository, which is the same over http and ssh, in any case, and with or
    /// without `.git`.
    pub fn repository_after(&self, prefix: &Self) -> Option<String> {
        if self.is_same_repository(prefix) {
            return Some(String::new());
        }
        let (start, rest) = self.steps.split_at_checked(prefix.steps.len())?;
        let starts_alike =
            start.iter().zip(&prefix.steps).all(|(own, other)| own.eq_ignore_ascii_case(other));
        (starts_alike && self.may_share_a_server(prefix) && self.forge() == prefix.forge())
            .then(|| with_slashes(rest))
    }

    /// Whether both are addresses of one git repository.
    pub fn is_same_repository(&self, other: &Self) -> bool {
        if !self.may_share_a_server(other) {
            return false;
        }
        let (own_forge, other_forge) = (self.forge(), other.forge());
        if own_forge != other_forge && !self.is_alias_of(other_forge) && !other.is_alias_of(own_forge) {
            return false;
        }
        let is_azure = own_forge == AZURE || other_forge == AZURE;
        let (own, others) = (self.repository_steps(is_azure), other.repository_steps(is_azure));
        match (&self.transport, &other.transport) {
            (Transport::Web, Transport::Ssh) => is_web_path_of(&own, &others),
            (Transport::Ssh, Transport::Web) => is_web_path_of(&others, &own),
            _ => own == others,
        }
    }

    /// A forge has one port for the web and another for ssh, but two web ports are two servers.
    fn may_share_a_server(&self, other: &Self) -> bool {
        match (&self.transport, &other.transport) {
            (Transport::Web, Transport::Web) => self.port == other.port,
            (Transport::Other(own), Transport::Other(others)) => {
                own == others || [own, others].iter().all(|scheme| matches!(&***scheme, "" | "file"))
            }
            (Transport::Other(_), _) | (_, Transport::Other(_)) => false,
            _ => true,
        }
    }

    /// The one name of a service that has several.
    fn forge(&self) -> &str {
        if self.host.ends_with(".visualstudio.com") {
            return AZURE;
        }
        let second_names = ["ssh.", "altssh.", "www."];
        second_names.iter().find_map(|start| self.host.strip_prefix(start)).unwrap_or(&self.host)
    }

    /// Whether the host is no real one and is named after `forge`, as `github-work` and `github.com-work` are.
    /// Only ssh's settings know for certain, and a container does not have them.
    fn is_alias_of(&self, forge: &str) -> bool {
        let is_made_up = self.host.rsplit_once('.').is_none_or(|(_, last)| last.contains(['-', '_']));
        let name = forge.rsplit('.').nth(1);
        self.transport == Transport::Ssh
            && is_made_up
            && self.host.split(['.', '-', '_']).any(|word| Some(word) == name)
    }

    fn repository_steps(&self, is_azure: bool) -> Vec<String> {
        let mut steps = Vec::from_iter(self.steps.iter().map(|step| plain(step)));
        if let Some(last) = steps.last_mut() {
            last.truncate(last.strip_suffix(".git").unwrap_or(last).len());
        }
        if is_azure { self.azure_steps(steps) } else { steps }
    }

    /// Organisation, project and repository.
    fn azure_steps(&self, mut steps: Vec<String>) -> Vec<String> {
        if self.transport == Transport::Ssh && steps.first().is_some_and(|first| first == "v3") {
            return steps.split_off(1);
        }
        steps.retain(|step| !matches!(&**step, "_git" | "_ssh" | "defaultcollection"));
        if let Some(organisation) = self.host.strip_suffix(".visualstudio.com") {
            steps.insert(0, organisation.to_owned());
        }
        // A project is left out where the repository has its name.
        if let [_, name] = &steps[..] {
            steps.push(name.clone());
        }
        steps
    }
}

const AZURE: &str = "dev.azure.com";

/// Over http, Bitbucket Data Center puts `scm` before a repository's path, after any path of its own. Gerrit puts `a`.
fn is_web_path_of(web: &[String], ssh: &[String]) -> bool {
    match web.strip_suffix(ssh) {
        Some([]) => true,
        Some([only]) if only == "a" => true,
        Some([.., last]) => last == "scm",
        None => false,
    }
}

/// Without escapes, and in lower case.
fn plain(step: &str) -> String {
    match unescape(step.as_bytes()) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).to_lowercase(),
        Err(_) => step.to_lowercase(),
    }
}

fn with_slashes(steps: &[String]) -> String {
    steps.iter().flat_map(|step| ["/", step]).collect()
}

#[cfg(test)]
mod tests {
    use super::Address;

    /// The URLs of each row are one repository, and no other row's.
    const REPOSITORIES: [&[&str]; 9] = [
        &[
            "https://example.com/Team/fleet",
            "https://token@example.com:443/team/fleet.git/",
            "git@example.com:team/fleet.git",
            "ssh://git@ssh.example.com:443/team/fleet",
        ],
        &["https://example.com:8443/team/other"],
        &["https://example.com/team/other"],
        &["oci://example.com/team/fleet"],
        &["https://example.org/team/fleet"],
        &[
            "https://org@dev.azure.com/org/My%20Project/_git/fleet",
            "git@ssh.dev.azure.com:v3/org/My%20Project/fleet",
            "https://org.visualstudio.com/DefaultCollection/My Project/_git/fleet",
            "org@vs-ssh.visualstudio.com:v3/org/my%20project/fleet",
        ],
        &["https://dev.azure.com/org/_git/fleet", "ssh://git@ssh.dev.azure.com/v3/org/fleet/fleet"],
        &[
            "https://git.example.com/bitbucket/scm/ops/fleet.git",
            "ssh://git@git.example.com:7999/ops/fleet.git",
        ],
        &["https://www.github.com/team/fleet", "ssh://git@github.com/team/fleet"],
    ];

    fn is_same(one: &str, other: &str) -> bool {
        Address::new(one).is_same_repository(&Address::new(other))
    }

    #[test]
    fn only_the_spellings_of_one_repository_agree() {
        for urls in REPOSITORIES {
            for (one, other) in
                urls.iter().flat_map(|one| REPOSITORIES.concat().into_iter().map(move |other| (one, other)))
            {
                assert_eq!(is_same(one, other), urls.contains(&other), "{one} {other}");
            }
        }
    }

    #[test]
    fn an_alias_stands_for_the_forge_that_it_is_named_after() {
        for alias in
            ["git@github-work:team/fleet.git", "github.com-work:team/fleet", "work_github:team/fleet"]
        {
            assert!(is_same(alias, "https://github.com/team/fleet"), "{alias}");
            assert!(!is_same(alias, "https://gitlab.com/team/fleet"), "{alias}");
            assert!(!is_same(alias, "https://github.com/team/other"), "{alias}");
        }
        assert!(!is_same("git@github.example.com:team/fleet", "https://github.com/team/fleet"));
    }
}
