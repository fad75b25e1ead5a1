//! The browser's process. The standard library would let it inherit our stdio, so it is created by hand.

use std::{
    ffi::{OsStr, OsString},
    io, mem,
    os::windows::{
        ffi::OsStrExt,
        io::{AsRawHandle, OwnedHandle},
    },
    path::Path,
    ptr,
    sync::Arc,
};

use windows_sys::Win32::{
    Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation},
    System::{
        JobObjects::{
            AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
            JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
            TerminateJobObject,
        },
        Threading::{
            CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED, CreateProcessW,
            DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, GetCurrentProcess, INFINITE,
            InitializeProcThreadAttributeList, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION, ResumeThread,
            STARTF_USESTDHANDLES, STARTUPINFOEXW, TerminateProcess, UpdateProcThreadAttribute, WaitForSingleObject,
        },
    },
};

use super::win32::{check, own, wide};
use crate::platform::Pipes;

pub struct Child {
    process: Arc<OwnedHandle>,
    /// Not kill-on-close: when we are killed, the closed pipe makes the browser save its cookies and exit.
    job: OwnedHandle,
}

/// Quotes by the rules of `CommandLineToArgvW`.
fn push_argument(line: &mut Vec<u16>, argument: &OsStr) {
    let (quote, backslash) = (u16::from(b'"'), u16::from(b'\\'));
    line.push(quote);
    let mut backslashes = 0;
    for unit in argument.encode_wide() {
        if unit == quote {
            line.extend(std::iter::repeat_n(backslash, backslashes + 1));
        }
        backslashes = if unit == backslash { backslashes + 1 } else { 0 };
        line.push(unit);
    }
    line.extend(std::iter::repeat_n(backslash, backslashes));
    line.extend([quote, u16::from(b' ')]);
}

/// Creates a suspended process that inherits `handles` and nothing else. The last one is its stderr.
fn create(program: &Path, line: &mut [u16], handles: &[HANDLE; 3]) -> io::Result<PROCESS_INFORMATION> {
    // SAFETY: the handles are open, and the attribute list's buffer and values outlive CreateProcessW.
    unsafe {
        for &handle in handles {
            check(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
        }
        let mut size = 0;
        InitializeProcThreadAttributeList(ptr::null_mut(), 1, 0, &mut size);
        let mut buffer = vec![0usize; size.div_ceil(size_of::<usize>())];
        let mut startup: STARTUPINFOEXW = mem::zeroed();
        startup.StartupInfo.cb = size_of::<STARTUPINFOEXW>() as u32;
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        startup.StartupInfo.hStdError = handles[2];
        startup.lpAttributeList = buffer.as_mut_ptr().cast();
        check(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &mut size))?;
        let mut created = mem::zeroed();
        let flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
        let list = PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize;
        let outcome = check(UpdateProcThreadAttribute(
            startup.lpAttributeList,
            0,
            list,
            handles.as_ptr().cast(),
            size_of_val(handles),
            ptr::null_mut(),
            ptr::null(),
        ))
        .and_then(|()| {
            check(CreateProcessW(
                wide(program).as_ptr(),
                line.as_mut_ptr(),
                ptr::null(),
                ptr::null(),
                1,
                flags,
                ptr::null(),
                ptr::null(),
                &startup.StartupInfo,
                &mut created,
            ))
        });
        DeleteProcThreadAttributeList(startup.lpAttributeList);
        outcome.map(|()| created)
    }
}

fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: the handle is fresh.
    unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }
}

/// Starts the browser on two inherited pipe handles, with its errors in `log`.
pub fn spawn_browser(program: &Path, arguments: &[OsString], log: std::fs::File) -> io::Result<(Child, Pipes)> {
    let (browser_reads, to_browser) = io::pipe()?;
    let (from_browser, browser_writes) = io::pipe()?;
    let handles = [browser_reads.as_raw_handle(), browser_writes.as_raw_handle(), log.as_raw_handle()];
    let pipes = OsString::from(format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize));
    let mut line = Vec::new();
    for argument in [program.as_os_str(), &pipes].into_iter().chain(arguments.iter().map(OsString::as_os_str)) {
        push_argument(&mut line, argument);
    }
    line.push(0);
    let job = new_job()?;
    let created = create(program, &mut line, &handles)?;
    // SAFETY: CreateProcessW gave us both handles.
    unsafe {
        let (process, thread) = (own(created.hProcess)?, own(created.hThread)?);
        // Where a parent job forbids this, `kill` still ends the main process.
        AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle());
        ResumeThread(thread.as_raw_handle());
        Ok((Child { process: Arc::new(process), job }, Pipes { from_browser, to_browser }))
    }
}

impl Child {
    pub async fn exited(&mut self) {
        let process = self.process.clone();
        // SAFETY: the clone keeps the handle open.
        tokio::task::spawn_blocking(move || unsafe { WaitForSingleObject(process.as_raw_handle(), INFINITE) })
            .await
            .ok();
    }

    /// Ends the browser and all its helpers.
    pub fn kill(&mut self) {
        // SAFETY: both handles are open.
        unsafe {
            TerminateJobObject(self.job.as_raw_handle(), 1);
            TerminateProcess(self.process.as_raw_handle(), 1);
        }
    }
}

pub fn cap_own_memory(bytes: usize) {
    let Ok(job) = new_job() else { return };
    // SAFETY: the structure is plain data of the stated size. The job lives on while we are in it.
    unsafe {
        let mut limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = mem::zeroed();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
        limits.ProcessMemoryLimit = bytes;
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        );
        AssignProcessToJobObject(job.as_raw_handle(), GetCurrentProcess());
    }
}
