//! What a front end calls tools on, in either mode.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::{
    bridge, controller::PrivateClient, error::Result, launch::profile::Role, output::Output, progress::Progress,
    request::Request, settings::Settings, tools::Mode,
};

enum Backend {
    Private(Box<PrivateClient>),
    Bridge(Box<bridge::Client>),
}

pub struct Client {
    pub settings: Settings,
    backend: Backend,
}

impl Client {
    pub fn private(settings: Settings, role: Role) -> Arc<Self> {
        Arc::new(Self { backend: Backend::Private(Box::new(PrivateClient::new(settings.clone(), role))), settings })
    }

    pub fn bridge(settings: Settings, caller: bridge::Caller, profile: Option<String>) -> Arc<Self> {
        Arc::new(Self {
            backend: Backend::Bridge(Box::new(bridge::Client::new(
                settings.bridge_home.clone(),
                settings.sites.clone(),
                caller,
                profile,
            ))),
            settings,
        })
    }

    pub fn mode(&self) -> Mode {
        match self.backend {
            Backend::Private(_) => Mode::Private,
            Backend::Bridge(_) => Mode::Bridge,
        }
    }

    /// The name under which the extension's popup shows this agent.
    pub fn introduce(&self, name: &str) {
        if let Backend::Bridge(client) = &self.backend {
            client.introduce(name);
        }
    }

    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Output> {
        self.run(self.mode().request(tool, arguments, &self.settings)?).await
    }

    pub async fn run(&self, request: Request) -> Result<Output> {
        let progress = Progress::new(request.time_limit());
        match &self.backend {
            Backend::Private(client) => progress.bound(client.run(request, &progress)).await,
            Backend::Bridge(client) => progress.bound(client.run(request, &progress)).await,
        }
    }

    /// Ends our own browser, if there is one, so that it saves its cookies.
    pub async fn finish(&self) {
        if let Backend::Private(client) = &self.backend {
            client.close().await.ok();
        }
    }
}
