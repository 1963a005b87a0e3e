//! How much memory this process may still take.

use std::path::Path;

use crate::error::{Error, Result};

/// Refuses `work` if it needs more bytes than `allowed`, or than the system would give.
pub(crate) fn check(work: impl FnOnce() -> String, needed: u64, allowed: u64, mend: &str) -> Result<()> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let room = granted(needed.min(allowed).min(group_limit(Path::new("/sys/fs/cgroup"), &groups)));
    if room < needed {
        let [needed, room] = [needed, room].map(|bytes| bytes as f64 / 1e9);
        let problem = format!("needs about {needed:.2} GB of memory, and {room:.2} GB is available");
        return Err(Error::Setting(format!("{} {problem}; {mend}", work())));
    }
    Ok(())
}

/// As much of `wanted` as the allocator gives, which knows of `ulimit` and its like. No page is touched.
fn granted(wanted: u64) -> u64 {
    let is_given = |bytes: &u64| {
        let mut room = Vec::<u8>::new();
        let given = usize::try_from(*bytes).is_ok_and(|bytes| room.try_reserve_exact(bytes).is_ok());
        std::hint::black_box(&room);
        given
    };
    std::iter::successors(Some(wanted), |bytes| Some(bytes / 20 * 19)).find(is_given).unwrap_or(0)
}

/// A container, JupyterHub or Slurm grants any allocation, and kills the process that passes its group's limit.
fn group_limit(root: &Path, groups: &str) -> u64 {
    let files = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
        ("", group) => Some(("", group, "memory.max")),
        ("memory", group) => Some(("memory", group, "memory.limit_in_bytes")),
        _ => None,
    });
    let paths = files.flat_map(|(tree, group, file)| {
        Path::new(group).ancestors().map(move |group| root.join(tree).join(group).join(file))
    });
    paths.filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok()).min().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_of_a_group_and_its_parents_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in
            [("a/b/memory.max", "max"), ("a/memory.max", "70\n"), ("memory/memory.limit_in_bytes", "50")]
        {
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, limit)).unwrap();
        }
        let limits =
            ["0::/a/b\n", "5:cpu:/a\n4:memory:/docker/x\n", "0::/\n"].map(|groups| group_limit(root.path(), groups));
        assert_eq!(limits, [70, 50, u64::MAX]);
    }
}
