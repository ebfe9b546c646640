//! How the page is drawn on a machine with no GPU, such as a virtual or remote desktop.

use tauri::WebviewWindow;

/// WebKitGTK would emulate one, which takes over twice as long a frame as drawing without.
#[cfg(target_os = "linux")]
pub fn suit_hardware(window: &WebviewWindow) -> tauri::Result<()> {
    use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebViewExt};
    /// Of the kernel's own drivers, NVIDIA's, and WSL's.
    const GPU_DEVICES: [&str; 3] = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
    if GPU_DEVICES.iter().any(|device| std::path::Path::new(device).exists()) {
        return Ok(());
    }
    window.with_webview(|view| {
        if let Some(settings) = view.inner().settings() {
            settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never);
        }
    })
}

#[cfg(not(target_os = "linux"))]
pub fn suit_hardware(_: &WebviewWindow) -> tauri::Result<()> {
    Ok(())
}
