# A schema for `spec`, a value, and the faults of applying it. kube-apiserver 1.34 refuses the same ones.
# `old` makes it an update, and `client` a create or merge patch in place of a server-side apply.
- {schema: &owner {type: object, properties: {owner: {type: string}, size: {type: integer, default: 2}}}, value: {owner: null}, faults: invalid-value .spec.owner}
- {schema: *owner, value: {owner: null}, client: true}
- {schema: *owner, value: {owner: null}, old: {owner: a}, faults: invalid-value .spec.owner}
- {schema: *owner, value: {size: null}}
- {schema: *owner, value: null, faults: invalid-value .spec}
- {schema: *owner, value: {size: 3.0}}
- {schema: *owner, value: {size: 0.5}, faults: wrong-type .spec.size}
- {schema: *owner, value: {ownr: a}, faults: unknown-field .spec.ownr}
- {schema: *owner, value: {other: null}, faults: unknown-field .spec.other}
- {schema: *owner, value: {ownr: a}, client: true, faults: dropped-field .spec.ownr}
- {schema: {type: object}, value: {a: 1}, faults: dropped-field .spec.a}
- {schema: {type: object, additionalProperties: true}, value: {a: 1}}
- {schema: {type: object, required: [size], properties: {size: {type: integer}}}, value: {sise: 1}, faults: unknown-field .spec.sise}
- {schema: {type: object, required: [size], properties: {size: {type: integer, default: 1}}}, value: {}}
- {schema: {type: object, properties: {a: {type: object, default: {}, properties: {b: {type: integer, default: 1}}}}, x-kubernetes-validations: [rule: self.a.b == 1]}, value: {}}
- {schema: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: *owner}}, value: {b: null, a: {c: 1}}, faults: dropped-field .spec.a.c}
- {schema: {type: array, items: *owner}, value: [{other: 1}], faults: "unknown-field .spec[0].other"}
- {schema: {type: array, items: {type: string}}, value: [a, null], client: true, faults: "invalid-value .spec[1]"}
- {schema: {type: array, items: {type: string, default: a}}, value: [a, null]}
- {schema: {type: object, additionalProperties: {type: string}}, value: {a: null}, client: true}
- {schema: {x-kubernetes-preserve-unknown-fields: true}, value: null}
- {schema: {type: string, nullable: true}, value: null}
- {schema: {type: string, nullable: true, enum: [a]}, value: null, faults: invalid-value .spec}
- {schema: {x-kubernetes-int-or-string: true}, value: null, faults: invalid-value .spec}
- {schema: {x-kubernetes-int-or-string: true}, value: true, faults: wrong-type .spec}
- {schema: {x-kubernetes-int-or-string: true, anyOf: [type: integer, type: string]}, value: 0.5, faults: wrong-type .spec}
- {schema: {type: number, enum: [1, 2.5]}, value: 1.0}
- {schema: {type: integer, multipleOf: 5}, value: 12, faults: invalid-value .spec}
- {schema: {type: integer, format: int32}, value: 5000000000}
- {schema: {type: array, x-kubernetes-list-type: set, items: {type: string}}, value: [a, a], faults: "wrong-type .spec[1]"}
- {schema: {type: array, x-kubernetes-list-type: set, items: {type: string}}, value: [a, a], client: true, faults: "invalid-value .spec[1]"}
- {schema: &embedded {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}, value: {apiVersion: v1}, faults: missing-field .spec.kind}
- {schema: *embedded, value: {apiVersion: v1, kind: Pod, metadata: {creationTimestamp: null}}}
- {schema: *embedded, value: {apiVersion: v1, kind: Pod, metadata: {name: A, nmae: a}}, faults: unknown-field .spec.metadata.nmae}
- {schema: {type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [required: [a], required: [b]]}, value: {}, faults: invalid-value .spec}

# Formats.
- {schema: &byte {type: string, format: byte}, value: "", faults: invalid-value .spec}
- {schema: *byte, value: "aGk=\n", faults: invalid-value .spec}
- {schema: *byte, value: aGl=}
- {schema: &time {type: string, format: date-time}, value: 2030-01-02t03:04:05.5z}
- {schema: *time, value: "2030-01-02T03:04:05-08:00"}
- {schema: *time, value: "2030-02-30T03:04:05Z", faults: invalid-value .spec}
- {schema: *time, value: "2030-01-02 03:04:05Z", faults: invalid-value .spec}
- {schema: *time, value: "", faults: invalid-value .spec}
- {schema: {type: string, format: date}, value: "2030-1-2", faults: invalid-value .spec}
- {schema: &duration {type: string, format: duration}, value: every 2 weeks}
- {schema: *duration, value: "10", faults: invalid-value .spec}
- {schema: *duration, value: 1y, faults: invalid-value .spec}
- {schema: &host {type: string, format: hostname}, value: a-b.example.com}
- {schema: *host, value: localhost}
- {schema: *host, value: my-host, faults: invalid-value .spec}
- {schema: *host, value: 192.0.2.1, faults: invalid-value .spec}
- {schema: *host, value: a_b.com, faults: invalid-value .spec}
- {schema: *host, value: "*.example.com", faults: invalid-value .spec}
- {schema: &email {type: string, format: email}, value: Shop <a@b>}
- {schema: *email, value: a.example.com, faults: invalid-value .spec}
- {schema: {type: string, format: ipv4}, value: 010.0.0.1}
- {schema: {type: string, format: ipv6}, value: 10.0.0.1, faults: invalid-value .spec}
- {schema: {type: string, format: cidr}, value: 10.0.0.1/33, faults: invalid-value .spec}
- {schema: {type: string, format: mac}, value: "00:11:22:33:44:5a"}
- {schema: {type: string, format: uuid}, value: 123e4567e89b12d3a456426614174000}
- {schema: {type: string, format: uuid4}, value: 123e4567-e89b-12d3-a456-426614174000, faults: invalid-value .spec}
- {schema: {type: string, format: uri}, value: /a}
- {schema: {type: string, format: uri}, value: "", faults: invalid-value .spec}
- {schema: {type: string, format: isbn}, value: 978-0-306-40615-7}
- {schema: {type: string, format: isbn10}, value: 0-306-40615-3, faults: invalid-value .spec}
- {schema: {type: string, format: k8s-short-name}, value: a.b}

# Updates.
- {schema: &fixed {type: object, properties: {class: {type: string, x-kubernetes-validations: [rule: self == oldSelf]}}}, old: {class: a}, value: {class: b}, faults: immutable .spec.class}
- {schema: *fixed, old: {}, value: {class: b}}
- {schema: *fixed, old: {class: a}, value: {}, faults: invalid-value .spec}
- {schema: *owner, old: {owner: a}, value: {}}
- {schema: *owner, old: {size: 2}, value: {}, faults: invalid-value .spec}
- {schema: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}, old: {a: b}, value: {}}
- {schema: &first {type: integer, x-kubernetes-validations: [{rule: "self > oldSelf.orValue(5)", optionalOldSelf: true}]}, value: 3, faults: invalid-value .spec}
- {schema: *first, old: 6, value: 7}
- schema: &keyed
    type: array
    maxItems: 9
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    items: {type: object, required: [name], properties: {name: {type: string}, size: {type: integer, x-kubernetes-validations: [rule: self >= oldSelf]}}}
  old: [{name: a, size: 1}, {name: b, size: 5}]
  value: [{name: b, size: 4}, {name: a, size: 2}]
  faults: "immutable .spec[0].size"
- {schema: {type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: self.a > 1, fieldPath: .a}]}, value: {a: 1}, faults: invalid-value .spec.a}

# An update may keep what the schema has come to refuse. `old schema` is the one that `old` was made under.
- {old schema: &any {type: object, x-kubernetes-preserve-unknown-fields: true}, schema: &strict {type: object, properties: {a: {type: integer, minimum: 5}, b: {type: integer, x-kubernetes-validations: [rule: self > 5]}, c: {type: integer}}}, old: {a: 1, b: 1}, value: {a: 1, b: 1, c: 1}}
- {old schema: *any, schema: *strict, old: {a: 1, b: 1}, value: {a: 2, b: 1}, faults: invalid-value .spec.a}
- {old schema: *any, schema: *strict, old: {a: 1, b: 1}, value: {a: 1, b: 2}, faults: invalid-value .spec.b}
