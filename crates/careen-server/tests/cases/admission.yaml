# What a cluster holds, and the faults of requests to it. kube-apiserver 1.34 refuses the same ones.
# An object is in the namespace `shop` unless it says otherwise. `old` makes a request an update.
pod security:
  cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: old, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.28}}}
  requests:
  - {pod: {}, container: {securityContext: {runAsUser: 0, capabilities: {add: [CHOWN]}}}}
  - {pod: {hostPID: true}, faults: forbidden}
  - {container: {ports: [{containerPort: 1, hostPort: 1}]}, faults: forbidden}
  - {container: {securityContext: {privileged: true}}, faults: forbidden}
  - {container: {securityContext: {seLinuxOptions: {type: spc_t}}}, faults: forbidden}
  - {container: {livenessProbe: &probe {tcpSocket: {host: a, port: 1}}}, faults: forbidden}
  - {container: {livenessProbe: *probe}, namespace: old}
  - {pod: {securityContext: {seccompProfile: {type: Unconfined}}}, faults: forbidden}
  - {pod: &sysctl {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "1"}]}}}
  - {pod: *sysctl, namespace: old, faults: forbidden}
  - {namespace: strict, pod: &pod {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}, container: &tight {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}}
  - {namespace: strict, pod: {<<: *pod, volumes: [{name: a, nfs: {server: a, path: /}}]}, container: *tight, faults: forbidden}
  - {namespace: strict, pod: {securityContext: {runAsNonRoot: true}}, container: *tight, faults: forbidden}
  - {namespace: strict, pod: *pod, container: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [all]}}}, faults: forbidden}
  - {namespace: strict, pod: {os: {name: windows}, securityContext: {runAsNonRoot: true}}}
  - {object: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, hostIPC: true, containers: [{name: a, image: a}]}}}}, faults: no-pods}
  - {object: {apiVersion: v1, kind: Namespace, metadata: {labels: {pod-security.kubernetes.io/warn: strict}}}, faults: invalid-value}
  - {object: {apiVersion: v1, kind: Namespace, metadata: {labels: {pod-security.kubernetes.io/other: a}}}}
limit ranges:
  cluster:
  - apiVersion: v1
    kind: LimitRange
    spec:
      limits:
      - {type: Container, default: {cpu: 500m}, min: {cpu: 100m}, max: {memory: 1Gi}, maxLimitRequestRatio: {cpu: 4}}
      - {type: Pod, max: {memory: 1536Mi}}
      - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
  requests:
  - {pod: {}}
  - {container: {resources: {limits: {cpu: 2}}}}
  - {container: {resources: {requests: {cpu: 1}}}, faults: invalid-value}
  - {container: {resources: {limits: {cpu: 50m}}}, faults: forbidden}
  - {container: {resources: {requests: {cpu: 100m}}}, faults: forbidden}
  - {container: {resources: {limits: {memory: 1025Mi}}}, faults: forbidden}
  - {pod: {initContainers: [{name: b, image: a}]}}
  - {pod: {initContainers: [{name: b, image: a, restartPolicy: Always}]}, faults: forbidden}
  - {object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1G}}}}, faults: forbidden}
classes:
  cluster:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 5, globalDefault: true}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: box}, handler: a, scheduling: {nodeSelector: {a: b}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: a}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: marked, annotations: {storageclass.kubernetes.io/is-default-class: "false"}}, provisioner: a}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: a, allowVolumeExpansion: true}
  requests:
  - {pod: {priorityClassName: usual, runtimeClassName: box}}
  - {pod: {priority: 5}}
  - {pod: {priority: 6}, faults: forbidden}
  - {pod: {priorityClassName: absent}, faults: forbidden, if incomplete: ""}
  - {pod: {runtimeClassName: absent}, faults: forbidden, if incomplete: ""}
  - {pod: {runtimeClassName: box, nodeSelector: {a: c}}, faults: forbidden}
  - {object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1, globalDefault: true}, faults: forbidden}
  - {claim grows in: fixed, faults: forbidden}
  - {claim grows in: marked, faults: forbidden, if incomplete: ""}
  - {claim grows in: growing}
  - {claim grows in: null}
  - {claim grows in: absent, faults: forbidden, if incomplete: ""}
policies:
  cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: live}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab}}
  - {apiVersion: v1, kind: Secret, metadata: {name: limits}, stringData: {most: "2"}}
  - policy:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [configmaps]}]}
      matchConditions: [{name: a, expression: "request.name != 'exempt'"}]
      variables: [{name: data, expression: object.data}, {name: unused, expression: object.absent}]
      validations:
      - {expression: "has(variables.data) && !variables.?data.bad.hasValue()"}
      - {expression: "!has(variables.data.worse)", reason: Forbidden}
      - {expression: "oldObject == null || oldObject.data.a == object.data.a"}
      - {expression: "!has(object.data.tier) || object.data.tier == namespaceObject.metadata.labels.tier"}
      - {expression: "!has(object.data.user) || request.userInfo.username != object.data.user"}
    binding: {matchResources: {namespaceSelector: {matchLabels: {tier: live}}, objectSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}}}
  - policy:
      paramKind: {apiVersion: v1, kind: Secret}
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
      validations:
      - {expression: "params.data.most == 'Mg=='"}
      - {expression: "object.spec.containers.all(c, !has(c.resources.limits) && c.imagePullPolicy == 'Always')"}
    binding: {paramRef: {name: limits, parameterNotFoundAction: Deny}}
  - policy:
      paramKind: {apiVersion: v1, kind: Secret}
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]}
      validations: [expression: "false"]
    binding: {validationActions: [Warn], paramRef: {name: limits, parameterNotFoundAction: Deny}}
  requests:
  - {object: &map {apiVersion: v1, kind: ConfigMap, data: {a: b, tier: live}}}
  - {object: {<<: *map, data: {bad: b}}, faults: policy-denied}
  - {object: {<<: *map, data: {worse: b}}, faults: forbidden}
  - {object: {<<: *map, data: {tier: test}}, faults: policy-denied}
  - {object: {apiVersion: v1, kind: ConfigMap}, faults: policy-denied}
  - {object: {<<: *map, data: {bad: b}}, namespace: lab}
  - {object: {<<: *map, data: {bad: b}, metadata: {name: exempt}}}
  - {object: {<<: *map, data: {bad: b}, metadata: {labels: {skip: a}}}}
  - {old: *map, object: {<<: *map, data: {a: c}}, faults: policy-denied}
  - {object: {<<: *map, data: {user: a}}, faults: unchecked-rule}
  - {pod: {}}
  - {container: {image: "a:1"}, faults: policy-denied}
  - {pod: {}, namespace: lab, faults: policy-denied, if incomplete: unchecked-rule}
  - {object: {apiVersion: v1, kind: ServiceAccount}}
  - {object: {apiVersion: v1, kind: ServiceAccount}, namespace: lab, faults: policy-denied, if incomplete: ""}
  - {object: &policy {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, spec: &spec {matchConstraints: {resourceRules: [{apiGroups: [a], apiVersions: [v1], operations: [CREATE], resources: [b]}]}, validations: [expression: object.a == 1]}}}
  - {object: {<<: *policy, spec: {<<: *spec, validations: [expression: object.a]}}, faults: invalid-value}
  - {object: {<<: *policy, spec: {<<: *spec, validations: [expression: params.a == 1]}}, faults: invalid-value}
rights:
  cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab}}
  - {apiVersion: &rbac rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: owner}, roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: ServiceAccount, name: owner}]}
  - {apiVersion: *rbac, kind: RoleBinding, metadata: {name: root}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: "system:serviceaccount:shop:root"}]}
  - {apiVersion: *rbac, kind: RoleBinding, metadata: {name: all}, roleRef: {kind: Role, name: one}, subjects: [{kind: Group, name: "system:serviceaccounts:shop"}]}
  - {apiVersion: *rbac, kind: Role, metadata: {name: one}, rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [shared], verbs: ["*"]}]}
  - {apiVersion: *rbac, kind: ClusterRole, metadata: {name: more, labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}}, rules: [{apiGroups: [""], resources: [limitranges], verbs: ["*"]}]}
  requests:
  - {as: owner, object: *map}
  - {as: owner, object: *map, namespace: lab, faults: forbidden}
  - {as: other, object: *map, faults: forbidden}
  - {as: other, object: {<<: *map, metadata: {name: shared}}}
  - {as: owner, object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Pod}]}}}
  - {as: owner, object: {apiVersion: v1, kind: ResourceQuota}, faults: forbidden}
  - {as: root, object: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}}
  - {as: root, object: {apiVersion: v1, kind: Namespace, metadata: {name: lab}}, faults: forbidden}
  - {as: owner, object: {apiVersion: *rbac, kind: Role, rules: [{apiGroups: [""], resources: [pods, secrets], verbs: [get, delete]}]}}
  - {as: owner, object: &wide {apiVersion: *rbac, kind: Role, rules: [{apiGroups: [""], resources: [pods], verbs: ["*"]}]}, faults: forbidden}
  - {as: root, object: *wide}
  - {as: owner, object: &binding {apiVersion: *rbac, kind: RoleBinding, roleRef: {kind: ClusterRole, name: view}}}
  - {as: owner, object: {<<: *binding, roleRef: {kind: ClusterRole, name: cluster-admin}}, faults: forbidden}
  - {as: owner, object: {<<: *binding, roleRef: {kind: Role, name: absent}}, faults: forbidden}
