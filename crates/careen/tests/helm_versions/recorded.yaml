# Each rule in which Helm's releases differ, with what the real releases on both sides of it printed for
# `helm template web ARGUMENTS`. A null is a refusal. `files` are the chart's, beside a plain Chart.yaml.

- rule: "a values file has one document or several"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.yaml: "a: 1\n---\nb: 2\n"
    given.yaml: "c: 3\n---\nd: 4\n"
  arguments: "-f web/given.yaml"
  printed:
    3.22.1: "---\n# Source: web/templates/a.yaml\na: {\"a\":1,\"c\":3}\n"
    4.0.0: "---\n# Source: web/templates/a.yaml\na: {\"a\":1,\"b\":2,\"c\":3,\"d\":4}\n"

- rule: "--set-json takes a whole object"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
  arguments: "--set-json {\"a\":1}"
  printed:
    3.22.1: null
    4.0.0: "---\n# Source: web/templates/a.yaml\na: {\"a\":1}\n"

- rule: "--skip-schema-validation exists"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
  arguments: "--skip-schema-validation"
  printed:
    3.15.4: null
    3.16.4: "---\n# Source: web/templates/a.yaml\na: {}\n"

- rule: "a chart's apiVersion is checked"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    Chart.yaml: "{apiVersion: v9, name: web, version: 1.0.0}\n"
  printed:
    3.22.1: "---\n# Source: web/templates/a.yaml\na: {}\n"
    4.0.0: null

- rule: "null defaults are dropped"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.yaml: "{a: null, b: {c: null}}\n"
  printed:
    3.22.1: "---\n# Source: web/templates/a.yaml\na: {\"a\":null,\"b\":{\"c\":null}}\n"
    4.1.3: "---\n# Source: web/templates/a.yaml\na: {\"a\":null,\"b\":{\"c\":null}}\n"
    4.2.0: "---\n# Source: web/templates/a.yaml\na: {\"b\":{}}\n"

- rule: "a given null in a table stays or goes"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.yaml: "t: {set: 1, unset: null}\n"
  arguments: "--set t.set=null,t.unset=null,t.new=null"
  printed:
    3.19.0: "---\n# Source: web/templates/a.yaml\na: {\"t\":{\"new\":null}}\n"
    3.22.1: "---\n# Source: web/templates/a.yaml\na: {\"t\":{\"new\":null,\"unset\":null}}\n"
    4.1.1: "---\n# Source: web/templates/a.yaml\na: {\"t\":{}}\n"
    4.1.3: "---\n# Source: web/templates/a.yaml\na: {\"t\":{\"new\":null,\"unset\":null}}\n"

- rule: "a null passes the parent's defaults for a subchart"
  files:
    Chart.yaml: "{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: db, version: 1.0.0}]}\n"
    charts/db/Chart.yaml: "{apiVersion: v2, name: db, version: 1.0.0}\n"
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.yaml: "db: {a: parent}\n"
    charts/db/values.yaml: "a: own\n"
  arguments: "--set db.a=null"
  printed:
    3.16.4: "---\n# Source: web/templates/a.yaml\na: {\"db\":{\"a\":\"own\",\"global\":{}}}\n"
    3.17.1: "---\n# Source: web/templates/a.yaml\na: {\"db\":{\"global\":{}}}\n"

- rule: "a schema is read as draft 7 or as 2020-12"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.yaml: "a: 1\n"
    values.schema.json: "{\"dependentRequired\": {\"a\": [\"b\"]}}\n"
  printed:
    3.17.3: "---\n# Source: web/templates/a.yaml\na: {\"a\":1}\n"
    3.18.5: null

- rule: "a schema that names no draft has its formats checked"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.yaml: "a: x\n"
    values.schema.json: "{\"properties\": {\"a\": {\"format\": \"ipv4\"}}}\n"
  printed:
    3.17.3: null
    3.18.5: "---\n# Source: web/templates/a.yaml\na: {\"a\":\"x\"}\n"

- rule: "a reference to a urn accepts everything"
  files:
    templates/a.yaml: "a: {{ toJson .Values }}\n"
    values.schema.json: "{\"properties\": {\"a\": {\"$ref\": \"urn:shop:a\"}}}\n"
  printed:
    3.19.0: null
    3.22.1: "---\n# Source: web/templates/a.yaml\na: {}\n"
    4.0.0: null
    4.0.5: "---\n# Source: web/templates/a.yaml\na: {}\n"

- rule: "sha512sum exists"
  files:
    templates/a.yaml: "a: {{ sha512sum \"a\" | trunc 8 }}\n"
  printed:
    3.15.4: null
    3.16.4: "---\n# Source: web/templates/a.yaml\na: 1f40fc92\n"

- rule: "toYamlPretty exists"
  files:
    templates/a.yaml: "a: {{ toYamlPretty 1 }}\n"
  printed:
    3.16.4: null
    3.17.1: "---\n# Source: web/templates/a.yaml\na: 1\n"

- rule: "fromToml exists"
  files:
    templates/a.yaml: "a: {{ (fromToml \"b = 1\").b }}\n"
  printed:
    3.16.4: null
    3.17.1: "---\n# Source: web/templates/a.yaml\na: 1\n"

- rule: "mustToYaml exists"
  files:
    templates/a.yaml: "a: {{ mustToYaml 1 }}\n"
  printed:
    3.22.1: null
    4.0.0: "---\n# Source: web/templates/a.yaml\na: 1\n"

- rule: "mustToToml exists"
  files:
    templates/a.yaml: "a: {{ mustToToml (dict \"b\" 1) | quote }}\n"
  printed:
    4.1.3: null
    4.2.0: "---\n# Source: web/templates/a.yaml\na: \"b = 1\\n\"\n"

- rule: "the functions for durations exist"
  files:
    templates/a.yaml: "a: {{ mustToDuration 90 }} {{ mustToDuration \" 1.5 \" }} {{ durationSeconds \"1m30s\" }} {{ durationSeconds \"soon\" }}\nb: {{ durationNanoseconds 1.5 }} {{ durationMicroseconds \"2ms\" }} {{ durationMilliseconds (mustToDuration \"2s\") }}\nc: {{ durationMinutes 90 }} {{ durationHours \"90m\" }} {{ durationDays \"36h\" }} {{ durationWeeks \"84h\" }} {{ durationHours true }}\nd: {{ durationRoundTo \"95s\" \"1m\" }} {{ durationTruncateTo \"-95s\" 60 }} {{ durationRoundTo \"95s\" nil }} {{ durationSeconds 1e30 }}\n"
  printed:
    4.2.4: null
    4.3.2: "---\n# Source: web/templates/a.yaml\na: 1m30s 1.5s 90 0\nb: 1500000000 2000 2000\nc: 1.5 1.5 1.5 0.5 0\nd: 2m0s -1m0s 1m35s 0\n"

- rule: ".Chart is a struct or a map"
  files:
    templates/a.yaml: "a: {{ toJson .Chart }}\nb: {{ typeOf .Values }} {{ typeOf .Capabilities }} {{ typeOf .Chart.Keywords | quote }}\n"
    Chart.yaml: "{apiVersion: v2, name: web, version: 1.0.0, keywords: [shop], maintainers: [{name: team}]}\n"
  printed:
    3.22.1: "---\n# Source: web/templates/a.yaml\na: {\"name\":\"web\",\"version\":\"1.0.0\",\"keywords\":[\"shop\"],\"maintainers\":[{\"name\":\"team\"}],\"apiVersion\":\"v2\",\"IsRoot\":true}\nb: chartutil.Values *chartutil.Capabilities \"[]string\"\n"
    4.0.0: "---\n# Source: web/templates/a.yaml\na: {\"APIVersion\":\"v2\",\"Annotations\":null,\"AppVersion\":\"\",\"Condition\":\"\",\"Dependencies\":[],\"Deprecated\":false,\"Description\":\"\",\"Home\":\"\",\"Icon\":\"\",\"IsRoot\":true,\"Keywords\":[\"shop\"],\"KubeVersion\":\"\",\"Maintainers\":[{\"Email\":\"\",\"Name\":\"team\",\"URL\":\"\"}],\"Name\":\"web\",\"Sources\":[],\"Tags\":\"\",\"Type\":\"\",\"Version\":\"1.0.0\"}\nb: common.Values *common.Capabilities \"[]interface {}\"\n"

- rule: ".Chart refuses a field that it lacks"
  files:
    templates/a.yaml: "a: {{ .Chart.name }}\n"
  printed:
    3.22.1: null
    4.0.0: "---\n# Source: web/templates/a.yaml\na:\n"

- rule: "an empty file has no lines"
  files:
    templates/a.yaml: "a: {{ .Files.Lines \"empty\" }}\n"
    empty: ""
  printed:
    3.19.0: null
    3.22.1: "---\n# Source: web/templates/a.yaml\na: []\n"
    4.2.4: null
    4.3.2: "---\n# Source: web/templates/a.yaml\na: []\n"

- rule: "the built-in APIs and the default Kubernetes follow the client"
  files:
    templates/a.yaml: "a: {{ .Capabilities.KubeVersion }} {{ join \",\" .Capabilities.APIVersions | sha1sum }}\n"
  printed:
    3.14.4: "---\n# Source: web/templates/a.yaml\na: v1.29.0 0155115fce0efed5c46842ef07c20c67a4203704\n"
    3.15.4: "---\n# Source: web/templates/a.yaml\na: v1.30.0 45a7bf6087e743f28f5bb77d62ed3ebddb984d57\n"
    3.16.4: "---\n# Source: web/templates/a.yaml\na: v1.31.0 9c3eda2d2962030856c65f3c2f8b0f3a001c8dd7\n"
    3.17.1: "---\n# Source: web/templates/a.yaml\na: v1.32.0 740ae023d171a5f93ec4840194fa0cd1a0287b04\n"
    3.18.5: "---\n# Source: web/templates/a.yaml\na: v1.33.0 b78b6d379cc4d8c943415577a2bfcb0e3626498f\n"
    3.19.0: "---\n# Source: web/templates/a.yaml\na: v1.34.0 fedd908bdea067ddda68d608054ede41dcbb1e4e\n"
    3.22.1: "---\n# Source: web/templates/a.yaml\na: v1.37.0 d6008f59001abb9ef023e9a8d792c45a336fe857\n"
    4.0.0: "---\n# Source: web/templates/a.yaml\na: v1.20.0 fedd908bdea067ddda68d608054ede41dcbb1e4e\n"
    4.0.5: "---\n# Source: web/templates/a.yaml\na: v1.34.0 fedd908bdea067ddda68d608054ede41dcbb1e4e\n"
    4.1.3: "---\n# Source: web/templates/a.yaml\na: v1.35.0 4edb69571cd0ed57d6e280f008ad4c87de391066\n"
    4.2.0: "---\n# Source: web/templates/a.yaml\na: v1.36.0 f489fbbf07a2158ce4421cc8e0cb660b39ea19ea\n"
    4.3.2: "---\n# Source: web/templates/a.yaml\na: v1.37.0 d6008f59001abb9ef023e9a8d792c45a336fe857\n"

- rule: "charts see the version"
  files:
    templates/a.yaml: "a: {{ .Capabilities.HelmVersion.Version }}\n"
  printed:
    3.22.1: "---\n# Source: web/templates/a.yaml\na: v3.22.1\n"
    4.2.4: "---\n# Source: web/templates/a.yaml\na: v4.2.4\n"

- rule: "--kube-version keeps its suffix"
  files:
    templates/a.yaml: "a: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.KubeVersion }}\n"
  arguments: "--kube-version 1.30-gke.1"
  printed:
    3.18.5: "---\n# Source: web/templates/a.yaml\na: v1.30.0-gke.1 v1.30.0-gke.1\n"
    3.19.0: "---\n# Source: web/templates/a.yaml\na: v1.30 v1.30\n"
    4.0.5: "---\n# Source: web/templates/a.yaml\na: v1.30 v1.30\n"
    4.1.0: "---\n# Source: web/templates/a.yaml\na: v1.30-gke.1 v1.30\n"

- rule: "documents keep their ends"
  files:
    templates/a.yaml: "a: 1\n\n---\n---\nb: 2\n\n"
    templates/b.yaml: "c: 3\n"
  printed:
    4.1.3: "---\n# Source: web/templates/a.yaml\na: 1\n---\n# Source: web/templates/a.yaml\n---\nb: 2\n---\n# Source: web/templates/b.yaml\nc: 3\n"
    4.2.0: "---\n# Source: web/templates/a.yaml\na: 1\n---\n# Source: web/templates/a.yaml\n---\nb: 2\n\n\n---\n# Source: web/templates/b.yaml\nc: 3\n"
    4.2.4: "---\n# Source: web/templates/a.yaml\na: 1\n\n\n---\n# Source: web/templates/a.yaml\nb: 2\n\n\n---\n# Source: web/templates/b.yaml\nc: 3\n"

- rule: "webhooks have a place in the order"
  files:
    templates/a.yaml: "kind: Certificate\n---\nkind: MutatingWebhookConfiguration"
  printed:
    3.22.1: "---\n# Source: web/templates/a.yaml\nkind: Certificate\n---\n# Source: web/templates/a.yaml\nkind: MutatingWebhookConfiguration\n"
    4.0.0: "---\n# Source: web/templates/a.yaml\nkind: MutatingWebhookConfiguration\n---\n# Source: web/templates/a.yaml\nkind: Certificate\n"
