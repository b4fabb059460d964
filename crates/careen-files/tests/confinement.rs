//! Nothing outside a tree's root can be read through it.

#![allow(clippy::unwrap_used)]

use careen_files::{ArchiveLimits, Disk, Error, Files, inside, unpack};

fn paths(files: &dyn Files, folder: &str) -> Vec<String> {
    files.files_under(folder).unwrap()
}

#[cfg(unix)]
#[test]
fn nothing_outside_a_disk_root_can_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let (root, secret) = (folder.path().join("root"), folder.path().join("secret"));
    std::fs::create_dir_all(root.join("a")).unwrap();
    std::fs::write(root.join("a/b"), "inside").unwrap();
    std::fs::create_dir_all(root.join(".git")).unwrap();
    std::fs::write(root.join(".git/config"), "a token").unwrap();
    std::fs::write(&secret, "outside").unwrap();
    std::os::unix::fs::symlink(&secret, root.join("link")).unwrap();
    std::os::unix::fs::symlink(folder.path(), root.join("up")).unwrap();

    let disk = Disk::new(root);
    assert_eq!(paths(&disk, "."), ["a/b"]);
    assert_eq!(*disk.read("a/../a/b").unwrap(), b"inside");
    for path in ["link", "up/secret"] {
        assert_eq!(disk.read(path), Err(Error::NotFound(path.into())));
    }
    for path in ["../secret", "a/../../secret", secret.to_str().unwrap()] {
        assert_eq!(disk.read(path), Err(Error::Outside(path.into())));
    }
}

fn archive(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(contents.len() as u64);
    header.set_cksum();
    let mut builder =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    builder.append(&header, contents).unwrap();
    builder.into_inner().unwrap().finish().unwrap()
}

#[test]
fn archives_are_confined_and_limited() {
    let open = |name, contents| unpack("c.tgz", &archive(name, contents), ArchiveLimits::CHART);
    assert_eq!(paths(&open("./c/a", b"1234").unwrap(), "."), ["c/a"]);
    assert_eq!(open("c/../../a", b"").unwrap_err(), Error::Outside("c.tgz: c/../../a".into()));
    assert_eq!(open("/a", b"").unwrap_err(), Error::Outside("c.tgz: /a".into()));
    let (large, why) = (vec![0; (5 << 20) + 1], careen_limits::Limit::ChartFileBytes.exceeded());
    assert_eq!(open("a", &large).unwrap_err(), Error::TooLarge { path: "c.tgz: a".into(), why });
}

#[test]
fn an_archives_links_are_left_out_and_its_names_are_bounded() {
    let pack = |add: &dyn Fn(&mut tar::Builder<_>, &mut tar::Header)| {
        let mut builder =
            tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        let mut header = tar::Header::new_gnu();
        header.set_size(0);
        add(&mut builder, &mut header);
        unpack("c.tgz", &builder.into_inner().unwrap().finish().unwrap(), ArchiveLimits::CHART)
    };
    for kind in [tar::EntryType::Symlink, tar::EntryType::Link] {
        let tree = pack(&|builder, header| {
            header.set_entry_type(kind);
            builder.append_link(header, "c/link", "../../outside").unwrap();
        });
        assert_eq!(paths(&tree.unwrap(), "."), [""; 0]);
    }
    let deep =
        pack(&|builder, header| builder.append_data(header, "a/".repeat(3000) + "b", &[][..]).unwrap());
    assert_eq!(deep.unwrap_err().to_string(), "c.tgz: file name too long");
}

#[test]
fn a_path_from_a_spec_cannot_climb_above_the_root() {
    for (written, confined) in
        [("./a/b/", "a/b"), ("/etc/passwd", "etc/passwd"), ("a/../../../b", "b"), ("..", ".")]
    {
        assert_eq!(inside(written), confined);
    }
}

#[test]
fn the_folder_above_the_root_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Disk::new(folder.path()).list(".."), Err(Error::Outside("..".into())));
}

/// Only Linux takes such names.
#[cfg(target_os = "linux")]
#[test]
fn a_link_is_not_read_in_place_of_a_file_whose_name_is_not_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("root");
    std::fs::create_dir(&root).unwrap();
    std::fs::write(folder.path().join("secret"), "outside").unwrap();
    std::fs::write(root.join(OsStr::from_bytes(b"a\xff")), "inside").unwrap();
    // The link has the very name under which the file is listed.
    std::os::unix::fs::symlink(folder.path().join("secret"), root.join("a\u{fffd}")).unwrap();
    assert_eq!(*Disk::new(root).read("a\u{fffd}").unwrap(), b"inside");
}

#[test]
fn an_archive_that_ends_inside_a_file_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_path("c/a").unwrap();
    header.set_size(100);
    header.set_cksum();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, &[header.as_bytes(), &b"half"[..]].concat()).unwrap();
    let error = unpack("c.tgz", &gzip.finish().unwrap(), ArchiveLimits::CHART).unwrap_err();
    assert_eq!(error.to_string(), "c.tgz: the archive ends inside c/a");
}
