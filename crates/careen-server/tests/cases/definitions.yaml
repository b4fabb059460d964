# CRDs, by the schema of their `spec` field, or by what they change in the root schema, the version or the CRD's own `spec`.
# kube-apiserver 1.34 refuses those that have a `fault`, which is the end of the path that careen names.
- {schema: {type: array, items: {x-kubernetes-int-or-string: true, anyOf: [type: integer, type: string]}}}
- {schema: {type: array, items: {description: none}}, fault: .items.type}
- {schema: {type: text}, fault: .type}
- {schema: {type: array}, fault: .items}
- {schema: {type: array, uniqueItems: true, items: {type: string}}, fault: .uniqueItems}
- {schema: {type: string, pattern: "^(?!a)"}, fault: .pattern}
- {schema: {type: string, $ref: "#/a"}, fault: $ref}
- {schema: {type: object, properties: {a: {type: string}}, additionalProperties: false}, fault: .additionalProperties}
- {schema: {type: object, properties: {a: {type: string}}, additionalProperties: true}}
- {schema: {type: object, additionalProperties: false}}
- {schema: {type: object, x-kubernetes-preserve-unknown-fields: false}, fault: .x-kubernetes-preserve-unknown-fields}
- {schema: {type: object, x-kubernetes-embedded-resource: true}, fault: .x-kubernetes-embedded-resource}
- {schema: {type: string, x-kubernetes-map-type: atomic}, fault: .x-kubernetes-map-type}
- {schema: {type: array, x-kubernetes-list-type: set, items: {type: object}}, fault: .x-kubernetes-list-type}
- {schema: {type: array, x-kubernetes-list-type: map, items: {type: object}}, fault: .x-kubernetes-list-type}
- {schema: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a], items: {type: object, properties: {a: {type: string}}}}, fault: .properties.a}
- {schema: {type: object, properties: {a: {type: string}}, oneOf: [{properties: {a: {type: string}}}]}, fault: .a.type}
- {schema: {type: object, properties: {a: {type: string}}, oneOf: [{properties: {a: {enum: [b]}}}, not: {required: [a]}]}}
- {schema: {type: string, enum: [a], default: b}, fault: .default}
- {schema: {type: string, default: 1}, fault: .default}
- {schema: {type: object, properties: {a: {type: string}}, default: {b: c}}, fault: .default}
- {schema: {type: object, required: [a], properties: {a: {type: string, default: b}}, default: {}}, fault: .default}
- {schema: {type: integer, default: 1, x-kubernetes-validations: [rule: self > 1]}, fault: .default}
- {schema: {type: object, properties: {a: {type: string, default: b}}, default: {}, x-kubernetes-validations: [rule: self.a == 'b']}, fault: .default}
- {schema: {type: integer, x-kubernetes-validations: [{rule: self > 1, messageExpression: self}]}, fault: .messageExpression}
- {schema: {type: integer, x-kubernetes-validations: [{rule: self > 1, fieldPath: .a}]}, fault: .fieldPath}
- {schema: {type: integer, x-kubernetes-validations: [{rule: self > 1, optionalOldSelf: true}]}, fault: .optionalOldSelf}
- {schema: {type: array, maxItems: 5, items: {type: integer, x-kubernetes-validations: [rule: self == oldSelf]}}, fault: .rule}
- {schema: {type: array, items: {type: integer}, x-kubernetes-validations: [rule: "self.all(a, a > 0)"]}}
- {schema: {type: array, items: {type: integer}, x-kubernetes-validations: [rule: "self.all(a, self.exists_one(b, a == b))"]}, fault: .rule}
- {schema: {type: array, items: &search {type: string, x-kubernetes-validations: [rule: "self.contains('a')"]}}, fault: .rule}
- {schema: {type: array, maxItems: 31, items: *search}}
- {schema: {type: array, maxItems: 32, items: *search}, fault: .rule}
- {root: {x-kubernetes-validations: [rule: "self.metadata.name != self.kind"]}}
- {root: {x-kubernetes-validations: [rule: "has(self.metadata.labels)"]}, fault: .rule}
- {root: {properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 9}}}}}}
- {root: {properties: {metadata: {type: object, properties: {labels: {type: object}}}}}, fault: .metadata}
- {root: {properties: {metadata: {type: object, description: Words}}}, fault: .metadata}
- {root: {type: string}, fault: .type}
- {version: {name: V1}, fault: .name}
- {version: {schema: null}, fault: .openAPIV3Schema}
- {spec: {scope: null}, fault: .scope}
- {version: {storage: false}, fault: .versions}
- {version: {deprecationWarning: old}, fault: .deprecationWarning}
- {version: {additionalPrinterColumns: [{name: a, type: text, jsonPath: .a}]}, fault: .type}
- {version: {additionalPrinterColumns: [{name: a, type: string, jsonPath: a}]}, fault: .jsonPath}
- {version: {subresources: {scale: {specReplicasPath: .replicas, statusReplicasPath: .status.a}}}, fault: .specReplicasPath}
- {spec: {scope: namespaced}, fault: .scope}
- {spec: {preserveUnknownFields: true}, fault: .preserveUnknownFields}
- {spec: {conversion: {strategy: Webhook}}, fault: .clientConfig}
- {spec: {names: {kind: Thing, plural: things, shortNames: [T]}}, fault: .shortNames}
- {spec: {names: {kind: Thing, plural: things, categories: [""]}}, fault: .categories}
- {schema: {type: string, x-kubernetes-validations: [{message: no rule}]}, fault: .rule}
- spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b, port: 0}}}}}
  fault: .port
- schema:
    type: array
    default: [{name: a}, {name: a}]
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    items: {type: object, required: [name], properties: {name: {type: string}}}
