//! The commands that make a tab look like the configured device and place.

use serde_json::{Value, json};

use crate::browser::{Settings, settings::Device};

const APPLE: &str = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
const ANDROID: &str = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

/// A command, and the setting to blame if the browser refuses it.
pub(super) type Command = (&'static str, Value, &'static str);

/// The client hints that agree with [`ANDROID`]. Safari sends none.
fn android_hints() -> Value {
    let brands = |version| ["Chromium", "Google Chrome"].map(|brand| json!({ "brand": brand, "version": version }));
    json!({
        "brands": brands("140"), "fullVersionList": brands("140.0.0.0"), "mobile": true,
        "platform": "Android", "platformVersion": "10.0.0", "model": "K", "architecture": "",
    })
}

impl Device {
    fn mobile_agent(self) -> Option<String> {
        match self {
            Self::Desktop | Self::Laptop => None,
            Self::Ipad => Some(format!("Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) {APPLE}")),
            Self::Iphone => Some(format!("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {APPLE}")),
            Self::Android => Some(format!("Mozilla/5.0 (Linux; Android 10; K) {ANDROID}")),
        }
    }
}

impl Settings {
    /// For a tab, or else for a frame in a process of its own.
    pub(super) fn emulation(&self, tab: bool) -> Vec<Command> {
        let agent = self.device.and_then(Device::mobile_agent);
        let mut commands = vec![("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }), "")];
        if tab {
            let (width, height, scale) = self.screen();
            let metrics = json!({
                "width": width, "height": height, "screenWidth": width, "screenHeight": height,
                "deviceScaleFactor": scale, "mobile": agent.is_some(),
            });
            commands.push(("Emulation.setDeviceMetricsOverride", metrics, "viewport"));
        }
        if agent.is_some() {
            commands.push(("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }), "device"));
        }
        if agent.is_some() || self.locale.is_some() {
            let mut identity = json!({ "userAgent": agent.unwrap_or_default() });
            if self.device == Some(Device::Android) {
                identity["platform"] = json!("Linux armv81");
                identity["userAgentMetadata"] = android_hints();
            }
            if let Some(locale) = &self.locale {
                identity["acceptLanguage"] = json!(locale);
                commands.push(("Emulation.setLocaleOverride", json!({ "locale": locale }), "locale"));
            }
            commands.push(("Emulation.setUserAgentOverride", identity, "locale"));
        }
        if let Some(zone) = &self.time_zone {
            commands.push(("Emulation.setTimezoneOverride", json!({ "timezoneId": zone }), "time_zone"));
        }
        if self.accept_self_signed {
            commands.push(("Security.setIgnoreCertificateErrors", json!({ "ignore": true }), ""));
        }
        commands
    }
}
