//! What a real API server answers to the requests of the case files.

use careen_yaml::Value;
use cases::{REFUSED, Request};

use super::server::{Programs, Server, api_path};
use crate::Result;

#[derive(clap::Args)]
pub(crate) struct Recorder {
    #[command(flatten)]
    programs: Programs,
    /// Started by the first request.
    #[arg(skip)]
    server: Option<Server>,
}

impl Recorder {
    pub(crate) fn answer(&mut self, request: &Request) -> Result<String> {
        let server = match &mut self.server {
            Some(server) => server,
            none => none.insert(self.programs.start()?),
        };
        let path = path_of(server, &request.object)?;
        let before = match &request.previous {
            Some(previous) => Some(server.apply(&path, previous, false)??),
            None => None,
        };
        let answer = server.apply(&path, &request.object, true)?;
        if before.is_some() {
            server.delete(&path)?;
        }
        Ok(match (answer, before) {
            (Err(message), _) => {
                // Some messages go on to print whole objects, with ids that differ from run to run.
                let start = message.split(['\n', '{']).next().unwrap_or_default();
                format!("{REFUSED}{}\n", start.trim_end())
            }
            (Ok(_), None) => "accepted\n".to_owned(),
            (Ok(after), Some(before)) if contents(&after) == contents(&before) => "unchanged\n".to_owned(),
            (Ok(_), Some(_)) => "changed\n".to_owned(),
        })
    }
}

fn path_of(server: &Server, object: &Value) -> Result<String> {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let kind = object["kind"].as_str().unwrap_or_default();
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    let (plural, is_namespaced) =
        server.resource(api_version, kind)?.ok_or(format!("{kind} is not served"))?;
    let namespace = if is_namespaced { "/namespaces/default" } else { "" };
    Ok(format!("{}{namespace}/{plural}/{name}", api_path(api_version)))
}

/// An object without the parts in which the server keeps its own records.
fn contents(object: &Value) -> Value {
    let mut contents = object.clone();
    contents.make_map().remove("metadata");
    contents.make_map().remove("status");
    contents
}
