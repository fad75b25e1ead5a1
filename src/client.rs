//! What a front end calls tools on, in either mode.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::{
    bridge,
    controller::PrivateClient,
    error::Result,
    launch::profile::Role,
    output::Output,
    progress::Progress,
    request::Request,
    settings::Settings,
    tools::{self, Table},
};

enum Mode {
    Private(Arc<PrivateClient>),
    Bridge(Box<bridge::Client>),
}

pub struct Client {
    pub settings: Settings,
    mode: Mode,
}

impl Client {
    pub fn private(settings: Settings, role: Role) -> Arc<Self> {
        Arc::new(Self { mode: Mode::Private(PrivateClient::new(settings.clone(), role)), settings })
    }

    pub fn bridge(settings: Settings, caller: bridge::Caller, profile: Option<String>) -> Arc<Self> {
        Arc::new(Self {
            mode: Mode::Bridge(Box::new(bridge::Client::new(settings.bridge_home.clone(), caller, profile))),
            settings,
        })
    }

    pub fn table(&self) -> &'static Table {
        match self.mode {
            Mode::Private(_) => &tools::PRIVATE,
            Mode::Bridge(_) => &tools::BRIDGE,
        }
    }

    /// The name under which the extension's popup shows this agent.
    pub fn introduce(&self, name: &str) {
        if let Mode::Bridge(client) = &self.mode {
            client.introduce(name);
        }
    }

    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Output> {
        self.run(self.table().request(tool, arguments, &self.settings)?).await
    }

    pub async fn run(&self, request: Request) -> Result<Output> {
        let progress = Progress::new(request.time_limit());
        match &self.mode {
            Mode::Private(client) => progress.bound(client.run(request, &progress)).await,
            Mode::Bridge(client) => progress.bound(client.run(request, &progress)).await,
        }
    }

    /// Ends our own browser, if there is one, so that it saves its cookies.
    pub async fn finish(&self) {
        if let Mode::Private(client) = &self.mode {
            client.close().await;
        }
    }
}
