//! Field specs from a `crds` file: OpenAPI definitions by type name, marked with extensions.

use careen_yaml::{Text, Value};

use super::{FieldSpec, Gvk, References, Specs};
use crate::context::{Budget, NODE_BYTES, Work, check_depth};
use crate::error::{Result, invalid};
use crate::folder::File;

impl Specs {
    pub(crate) fn from_crds(file: &File, budget: &mut Budget) -> Result<Self> {
        let types = file.value()?;
        let mut reader = Reader { types: &types, specs: Self::default(), budget };
        for (name, definition) in types.as_map().into_iter().flatten() {
            if !matches!(definition, Value::Map(_) | Value::Null) {
                return Err(invalid(format!("{}: `{name}` is not a type's definition", file.path)));
            }
            if ["apiVersion", "kind", "metadata"].iter().all(|key| properties(definition).get(key).is_some())
            {
                let kind = name.rsplit('.').next().unwrap_or(name);
                reader.read_type(definition, &Gvk::new("", kind), &mut Vec::new())?;
            }
        }
        Ok(reader.specs)
    }
}

fn properties(definition: &Value) -> &Value {
    &definition.get("Schema").unwrap_or(&definition["schema"])["properties"]
}

struct Reader<'a> {
    types: &'a Value,
    specs: Specs,
    budget: &'a mut Budget,
}

impl<'a> Reader<'a> {
    fn read_type(&mut self, definition: &'a Value, gvk: &Gvk, path: &mut Vec<&'a str>) -> Result<()> {
        check_depth(path.len())?;
        for (name, property) in properties(definition).as_map().into_iter().flatten() {
            path.push(name);
            // A type is read again for each reference to it.
            self.budget.spend(Work::BytesRead, NODE_BYTES * path.len())?;
            self.read_marks(property, gvk, path);
            if let Some(referred) = property["$ref"].as_str().and_then(|name| self.types.get(name)) {
                self.read_type(referred, gvk, path)?;
            }
            path.pop();
        }
        Ok(())
    }

    fn read_marks(&mut self, property: &Value, gvk: &Gvk, path: &[&str]) {
        let spec =
            |path: &[&str]| FieldSpec { gvk: gvk.clone(), path: Text::from(path.join("/")), create: false };
        for (mark, list) in [
            ("x-kubernetes-annotation", &mut self.specs.common_annotations),
            ("x-kubernetes-label-selector", &mut self.specs.common_labels),
            ("x-kubernetes-identity", &mut self.specs.name_prefix),
        ] {
            if property[mark].as_str().is_some() {
                list.to_mut().push(spec(path));
            }
        }
        if let Some(version) = property["x-kubernetes-object-ref-api-version"].as_str()
            && let Some(kind) = property["x-kubernetes-object-ref-kind"].as_str()
        {
            let key = property["x-kubernetes-object-ref-name-key"].as_str().unwrap_or("name");
            let target = Gvk { group: Text::default(), version: version.into(), kind: kind.into() };
            let fields = vec![spec(&[path, &[key]].concat())].into();
            self.specs.name_reference.to_mut().push(References { target, fields });
        }
    }
}
