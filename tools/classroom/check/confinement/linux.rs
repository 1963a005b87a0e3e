//! Confinement by Linux's Landlock, which decides what files may be opened. It does not govern a file's mode or dates,
//! nor, before Linux 7, every kind of socket, so seccomp leaves a program only the calls that computing needs.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};
use libc::*;
use seccompiler::SeccompCmpOp::MaskedEq;
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule};

use super::Stage;
use crate::locale::t;

/// The newest of Landlock's versions that we have run on.
const NEWEST: ABI = ABI::V10;

#[rustfmt::skip]
const ANY_PROGRAM: &[c_long] = &[
    // Files
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_close, SYS_dup, SYS_dup3,
    SYS_fcntl, SYS_fsync, SYS_ftruncate, SYS_ppoll, SYS_pipe2, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_umask,
    // Memory, threads and time
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_futex, SYS_set_robust_list, SYS_rseq,
    SYS_set_tid_address, SYS_sched_getaffinity, SYS_sched_yield, SYS_clock_gettime, SYS_clock_nanosleep, SYS_nanosleep,
    // Itself
    SYS_execve, SYS_exit, SYS_exit_group, SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_getrandom,
    SYS_getrusage, SYS_sysinfo, SYS_uname,
];

/// The compiler starts a linker, which makes its output executable.
const COMPILER: &[c_long] = &[SYS_clone, SYS_wait4, SYS_socketpair, SYS_recvfrom, SYS_fchmod, SYS_fchmodat];

/// x86 has older calls for some of those jobs, and its C library uses them.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: [&[c_long]; 2] = [
    &[SYS_access, SYS_arch_prctl, SYS_dup2, SYS_lstat, SYS_mkdir, SYS_poll, SYS_readlink, SYS_rename, SYS_renameat,
        SYS_rmdir, SYS_stat, SYS_unlink],
    &[SYS_chmod, SYS_vfork],
];
/// The number of `renameat`, which the libc crate lacks there.
#[cfg(target_arch = "aarch64")]
const OLDER: [&[c_long]; 2] = [&[38], &[]];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const OLDER: [&[c_long]; 2] = [&[], &[]];

/// The arguments of the hidden command by which this program confines itself, and then becomes another.
#[derive(clap::Args)]
pub struct Confined {
    stage: Stage,
    scratch: PathBuf,
    readable: Vec<PathBuf>,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The program to confine, and its arguments, go after this.
pub fn wrapper(stage: Stage, scratch: &Path, readable: &BTreeSet<PathBuf>) -> Result<Command> {
    let (mut command, stage) = (Command::new(std::env::current_exe()?), stage.to_possible_value());
    command.arg("confined").args(stage.iter().map(|stage| stage.get_name())).arg(scratch).args(readable).arg("--");
    Ok(command)
}

/// Landlock's first version is enough beside the filter. What later ones add is used where the kernel has it.
pub fn ruleset() -> Result<RulesetCreated> {
    let first = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let first = first.handle_access(AccessFs::from_all(ABI::V1)).ok();
    let first =
        first.context(t!("this Linux has no Landlock, which needs version 5.13 or later, with it turned on"))?;
    let later = first.set_compatibility(CompatLevel::BestEffort).handle_access(AccessFs::from_all(NEWEST))?;
    Ok(later.scope(Scope::from_all(NEWEST))?.create()?)
}

fn filter(stage: Stage) -> Result<BpfProgram> {
    let mut allowed = BTreeMap::<i64, Vec<SeccompRule>>::new();
    let mut allow_if = |call: c_long, argument: u8, mask: c_int, value: u64| -> Result<()> {
        let mask = MaskedEq(mask.cast_unsigned().into());
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, mask, value)?;
        allowed.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        Ok(())
    };
    let opens = [
        (SYS_openat, 2),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, 1),
    ];
    for (call, flags) in opens {
        // Before Linux 6.2, Landlock lets a file be emptied by opening it for reading.
        for (mask, value) in [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)] {
            allow_if(call, flags, mask, value as u64)?;
        }
    }
    allow_if(SYS_clone, 0, CLONE_THREAD, CLONE_THREAD as u64)?;
    // Its own limits, and no other process's.
    allow_if(SYS_prlimit64, 0, !0, 0)?;
    [FIONBIO, FIOCLEX].into_iter().try_for_each(|request| allow_if(SYS_ioctl, 1, !0, request as _))?;
    let lists = [[ANY_PROGRAM, OLDER[0]], [COMPILER, OLDER[1]]];
    let lists = &lists[..if stage == Stage::Compiling { 2 } else { 1 }];
    allowed.extend(lists.concat().concat().into_iter().map(|call| (call, Vec::new())));
    // Told that a call does not exist, a C library falls back on an older one, as from `clone3` to `clone`.
    let otherwise = SeccompAction::Errno(ENOSYS as u32);
    Ok(SeccompFilter::new(allowed, otherwise, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?.try_into()?)
}

impl Confined {
    /// It returns only if it fails.
    pub fn run(self) -> Result<()> {
        ruleset()?
            .add_rules(path_beneath_rules(&self.readable, AccessFs::from_read(NEWEST)))?
            .add_rules(path_beneath_rules([&self.scratch, Path::new("/dev/null")], AccessFs::from_all(NEWEST)))?
            .restrict_self()?;
        seccompiler::apply_filter(&filter(self.stage)?)?;
        Err(Command::new(&self.command[0]).args(&self.command[1..]).exec().into())
    }
}
