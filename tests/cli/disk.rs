//! A model of a disk that loses power, fed with the system calls that strace saw.
//!
//! It keeps only what POSIX promises. A file's content is safe once the file is synced, and a name once its folder is.
//! Of everything else, any sector, change of length or name may have reached the disk while the others did not.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use rand::Rng;

const SECTOR: usize = 512;

/// The options under which strace prints what [`Disk::apply`] reads: whole strings in hexadecimal, and files by name.
pub const STRACE_OPTIONS: &str = "-z -y -xx -s 100000000 -e \
    trace=openat,lseek,write,pwrite64,ftruncate,fsync,fdatasync,unlink,unlinkat,renameat,renameat2,mkdir";

#[derive(Clone, Copy)]
enum Node {
    Folder,
    File(usize),
}

enum Change {
    Write(usize, Vec<u8>),
    Resize(usize),
}

#[derive(Default)]
struct File {
    synced: Vec<u8>,
    pending: Vec<Change>,
    /// Where the next `write` goes.
    cursor: usize,
}

#[derive(Default)]
pub struct Disk {
    root: PathBuf,
    files: Vec<File>,
    /// What the running program sees.
    names: BTreeMap<PathBuf, Node>,
    synced_names: BTreeMap<PathBuf, Node>,
    /// What it has printed.
    pub output: Vec<u8>,
}

impl Change {
    fn apply(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Resize(length) => bytes.resize(*length, 0),
            Self::Write(at, new) => {
                bytes.resize(bytes.len().max(at + new.len()), 0);
                bytes[*at..][..new.len()].copy_from_slice(new);
            }
        }
    }
}

/// The strings and the files' names in a call, in order.
fn strings(call: &str) -> Vec<Vec<u8>> {
    let bytes = |text: &str| text.split("\\x").skip(1).map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
    call.split(['<', '>', '"']).skip(1).step_by(2).map(bytes).collect()
}

impl Disk {
    /// Starts with what lies in `root` now, which has no links in its path.
    pub fn of(root: &Path) -> Self {
        let mut disk = Self { root: root.to_owned(), ..Self::default() };
        for path in walkdir::WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path) {
            let node = if path.is_dir() { Node::Folder } else { disk.create(fs::read(&path).unwrap()) };
            disk.names.insert(path, node);
        }
        disk.synced_names = disk.names.clone();
        disk
    }

    fn create(&mut self, synced: Vec<u8>) -> Node {
        self.files.push(File { synced, ..File::default() });
        Node::File(self.files.len() - 1)
    }

    /// Takes a line of the trace of a program that ran in the root's parent. Says whether it changed anything here.
    pub fn apply(&mut self, line: &str) -> bool {
        let Some((call, rest)) = line.split_once('(') else { return false };
        let (arguments, result) = rest.rsplit_once(") = ").unwrap();
        let (texts, parent) = (strings(arguments), self.root.with_file_name(""));
        let path = |index: usize| parent.join(str::from_utf8(&texts[index]).unwrap());
        let last_number = || arguments.rsplit(' ').next().unwrap().parse().unwrap();
        // These name a folder first, which is always the working one.
        let named = path(usize::from(call.trim_end_matches('2').ends_with("at")));
        match (call, self.names.get(&named).copied()) {
            ("write", _) if arguments.starts_with("1<") => self.output.extend(&texts[1]),
            ("fsync" | "fdatasync", node) if matches!(node, Some(Node::Folder)) || named == parent => {
                let is_inside = |name: &Path| name.parent() == Some(&named);
                self.synced_names.retain(|name, _| !is_inside(name));
                self.synced_names.extend(self.names.clone().into_iter().filter(|(name, _)| is_inside(name)));
            }
            _ if !named.starts_with(&self.root) => return false,
            ("mkdir", _) => drop(self.names.insert(named, Node::Folder)),
            ("openat", None) if arguments.contains("O_CREAT") => {
                let file = self.create(Vec::new());
                self.names.insert(named, file);
            }
            ("unlink" | "unlinkat", _) => drop(self.names.remove(&named)),
            ("renameat" | "renameat2", Some(node)) => {
                self.names.remove(&named);
                self.names.insert(path(3), node);
            }
            (_, Some(Node::File(file))) => {
                let file = &mut self.files[file];
                match call {
                    "write" | "pwrite64" => {
                        file.write(if call == "write" { file.cursor } else { last_number() }, &texts[1])
                    }
                    "ftruncate" => file.pending.push(Change::Resize(last_number())),
                    "fsync" | "fdatasync" => file.pending.drain(..).for_each(|change| change.apply(&mut file.synced)),
                    _ => {
                        file.cursor = if call == "lseek" { result.parse().unwrap() } else { 0 };
                        return false;
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// Replaces the root with what a power cut could leave now, where each unsynced change survives with some `chance`.
    pub fn cut(&self, chance: f64, random: &mut impl Rng) {
        let _ = fs::remove_dir_all(&self.root);
        let mut every_name = self.synced_names.clone();
        every_name.extend(self.names.clone());
        for name in every_name.keys().filter(|name| name.parent().is_some_and(Path::is_dir)) {
            match if random.random_bool(chance) { &self.names } else { &self.synced_names }.get(name) {
                Some(Node::Folder) => fs::create_dir(name).unwrap(),
                Some(&Node::File(file)) => {
                    let File { synced, pending, .. } = &self.files[file];
                    let mut bytes = synced.clone();
                    pending.iter().filter(|_| random.random_bool(chance)).for_each(|change| change.apply(&mut bytes));
                    fs::write(name, bytes).unwrap();
                }
                None => {}
            }
        }
    }
}

impl File {
    fn write(&mut self, at: usize, mut bytes: &[u8]) {
        self.cursor = at;
        while let Some(part) =
            bytes.split_off(..bytes.len().min(SECTOR - self.cursor % SECTOR)).filter(|it| !it.is_empty())
        {
            self.pending.push(Change::Write(self.cursor, part.to_vec()));
            self.cursor += part.len();
        }
    }
}
