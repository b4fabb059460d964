//! The kinds of object whose loss is a hazard, since data goes with them.

use std::str::FromStr;

use careen_kube::Identity;
use careen_yaml::Value;

/// The kinds of well-known operators that stand for a database, a queue, a volume or a bucket, under their group.
const COMMON: [(&str, &[&str]); 25] = [
    ("acid.zalan.do", &["postgresql"]),
    ("cassandra.datastax.com", &["CassandraDatacenter"]),
    ("cdi.kubevirt.io", &["DataVolume"]),
    ("ceph.rook.io", &["CephBlockPool", "CephCluster", "CephFilesystem", "CephObjectStore"]),
    ("clickhouse.altinity.com", &["ClickHouseInstallation"]),
    ("cluster.x-k8s.io", &["Cluster"]),
    ("elasticsearch.k8s.elastic.co", &["Elasticsearch"]),
    ("k8s.mariadb.com", &["Database", "MariaDB"]),
    ("kafka.strimzi.io", &["Kafka", "KafkaNodePool", "KafkaTopic"]),
    ("longhorn.io", &["Volume"]),
    ("minio.min.io", &["Tenant"]),
    ("mongodbcommunity.mongodb.com", &["MongoDBCommunity"]),
    ("mysql.oracle.com", &["InnoDBCluster"]),
    ("objectbucket.io", &["ObjectBucketClaim"]),
    ("opensearch.opster.io", &["OpenSearchCluster"]),
    ("pgv2.percona.com", &["PerconaPGCluster"]),
    ("postgres-operator.crunchydata.com", &["PostgresCluster"]),
    ("postgresql.cnpg.io", &["Cluster"]),
    ("psmdb.percona.com", &["PerconaServerMongoDB"]),
    ("pxc.percona.com", &["PerconaXtraDBCluster"]),
    ("rabbitmq.com", &["RabbitmqCluster"]),
    ("rds.services.k8s.aws", &["DBCluster", "DBInstance"]),
    ("s3.services.k8s.aws", &["Bucket"]),
    ("snapshot.storage.k8s.io", &["VolumeSnapshot", "VolumeSnapshotContent"]),
    ("sql.cnrm.cloud.google.com", &["SQLDatabase", "SQLInstance"]),
];

/// A kind that holds data, which is written `KIND.GROUP`, or `KIND` for that kind in any group.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DataKind {
    kind: String,
    group: Option<String>,
}

/// Text that is no [`DataKind`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` must be a kind in the singular and then its API group, as in Cluster.postgresql.cnpg.io")]
pub struct NotAKind(String);

impl FromStr for DataKind {
    type Err = NotAKind;

    fn from_str(text: &str) -> Result<Self, NotAKind> {
        let (kind, group) = match text.split_once('.') {
            Some((kind, group)) => (kind, Some(group)),
            None => (text, None),
        };
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        // A CRD's own name, such as `clusters.postgresql.cnpg.io`, would match nothing and guard nothing.
        let is_plural = kind.ends_with('s') && kind.starts_with(|first: char| first.is_ascii_lowercase());
        if is_plural || !text.split('.').all(is_label) {
            return Err(NotAKind(text.to_owned()));
        }
        Ok(Self { kind: kind.to_owned(), group: group.map(str::to_ascii_lowercase) })
    }
}

impl DataKind {
    fn matches(&self, object: Identity<'_>) -> bool {
        self.kind.eq_ignore_ascii_case(object.kind)
            && self.group.as_ref().is_none_or(|own| own == object.group)
    }
}

/// What is at stake when `object` is deleted, if it holds data. `added` are the user's own such kinds.
pub(super) fn stake(object: &Value, added: &[DataKind]) -> Option<&'static str> {
    let identity = Identity::of(object);
    let deletes_claims =
        || object["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"].as_str() == Some("Delete");
    let is_listed = || {
        COMMON.iter().any(|(group, kinds)| *group == identity.group && kinds.contains(&identity.kind))
            || added.iter().any(|kind| kind.matches(identity))
    };
    match (identity.group, identity.kind) {
        ("", "PersistentVolumeClaim" | "PersistentVolume") => Some("its data may go with it"),
        ("", "Namespace") => Some("all that is in it goes too"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of its kind goes too"),
        ("apps", "StatefulSet") if deletes_claims() => Some("its retention policy deletes its claims too"),
        _ if is_listed() => Some("its data may go with it"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_match_no_kind_is_refused() {
        for text in ["Cluster.postgresql.cnpg.io", "postgresql.acid.zalan.do", "Redis.example.com", "Secret"]
        {
            assert!(text.parse::<DataKind>().is_ok(), "{text}");
        }
        for text in ["", "clusters.postgresql.cnpg.io", "Cluster.", "postgresql.cnpg.io/v1", "A b"] {
            assert!(text.parse::<DataKind>().is_err(), "{text}");
        }
    }
}
