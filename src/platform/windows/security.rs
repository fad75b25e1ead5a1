//! Who a process belongs to, and descriptors that admit this user alone.

use std::{io, os::windows::io::AsRawHandle, ptr};

use windows_sys::Win32::{
    Foundation::LocalFree,
    Security::{
        Authorization::{
            ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
        },
        GetTokenInformation, PSECURITY_DESCRIPTOR, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser,
    },
    System::Threading::{OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION},
};

use super::win32::{check, from_wide, own, wide};

/// The security identifier of the user that a process runs as.
pub fn user_of(process_id: u32) -> io::Result<String> {
    // SAFETY: every handle is fresh, and the buffer is aligned and larger than any TOKEN_USER with its SID.
    unsafe {
        let process = own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process_id))?;
        let mut token = ptr::null_mut();
        check(OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token))?;
        let token = own(token)?;
        let (mut buffer, mut length) = ([0u64; 32], 0);
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            buffer.as_mut_ptr().cast(),
            size_of_val(&buffer) as u32,
            &mut length,
        ))?;
        let mut text = ptr::null_mut();
        check(ConvertSidToStringSidW((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid, &mut text))?;
        let user = from_wide(text).to_string_lossy().into_owned();
        LocalFree(text.cast());
        Ok(user)
    }
}

pub struct OwnerOnly(PSECURITY_DESCRIPTOR);

impl OwnerOnly {
    pub fn for_pipe() -> io::Result<Self> {
        Self::parse(&format!("D:P(A;;GA;;;{})", user_of(std::process::id())?))
    }

    /// The system account is admitted too, as it is to the user's own folders.
    pub fn for_folder() -> io::Result<Self> {
        Self::parse(&format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", user_of(std::process::id())?))
    }

    fn parse(sddl: &str) -> io::Result<Self> {
        let mut descriptor = ptr::null_mut();
        // SAFETY: the string is terminated, and the result is freed on drop.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                wide(sddl).as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                ptr::null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0,
            bInheritHandle: 0,
        }
    }
}

impl Drop for OwnerOnly {
    fn drop(&mut self) {
        // SAFETY: the system allocated it with LocalAlloc.
        unsafe { LocalFree(self.0) };
    }
}
