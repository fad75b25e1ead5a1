//! A display, so that the browser can have a window, as it does for users.

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
};

use super::{Home, processes};

pub struct Screen(Child);

impl Screen {
    pub async fn start(home: &mut Home) -> Self {
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x860x24"];
        let mut server = home.command("Xvfb").args(arguments).spawn().expect("this test needs Xvfb");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        home.set("DISPLAY", format!(":{number}")).set("EDGE_AUTOMATION_HEADLESS", "0");
        Self(server)
    }

    pub async fn end(mut self) {
        processes::signal(self.0.id().unwrap(), libc::SIGTERM);
        self.0.wait().await.unwrap();
    }
}
