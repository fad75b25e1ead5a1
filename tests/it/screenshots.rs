//! What screenshots show, pixel by pixel.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::{Agent, Everyday, Home, Site};

/// Scrolled so that its red box is at 200, 100 in the viewport.
const SCROLLED: &str = "<body style='margin: 0; height: 1600px'><div id=box style='position: absolute; left: 200px; top: 700px; width: 120px; height: 40px; background: red'></div><script>scrollTo(0, 600)</script>";

fn png_reader(image: &Value) -> png::Reader<std::io::Cursor<Vec<u8>>> {
    let bytes = BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap();
    png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap()
}

fn png_size(image: &Value) -> [u32; 2] {
    png_reader(image).info().size().into()
}

/// The left, top, width and height of what is red.
fn red_box(image: &Value) -> [usize; 4] {
    let mut reader = png_reader(image);
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    let pixels = bytes.chunks(frame.color_type.samples()).enumerate();
    let red: Vec<_> = pixels
        .filter(|(_, pixel)| pixel[0] > 200 && pixel[1] < 128)
        .map(|(at, _)| (at % frame.width as usize, at / frame.width as usize))
        .collect();
    let (&(left, top), &(right, bottom)) = red.first().zip(red.last()).expect("nothing is red");
    [left, top, right + 1 - left, bottom + 1 - top]
}

#[tokio::test]
async fn screenshots_have_the_size_that_was_asked_for() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<body style='margin: 0'><div style='height: 1500px'></div><div id=box style='width: 120px; height: 50px; background: red'></div>")).await;
    agent.ok("new_tab", json!({})).await;
    assert_eq!(png_size(&agent.ok("screenshot", json!({"tab_id": "tab-1"})).await), [1280, 720]);
    assert_eq!(png_size(&agent.ok("screenshot", json!({"css": "#box"})).await), [120, 50]);
    assert_eq!(png_size(&agent.ok("screenshot", json!({"full_page": true})).await)[1], 1550);
    assert_eq!(agent.ok("screenshot", json!({"format": "jpeg"})).await["mimeType"], "image/jpeg");
    agent.ok("start", json!({"max_screenshot_bytes": 100, "max_snapshot_chars": 10})).await;
    agent.fails("too_large", "screenshot", json!({})).await;
    assert_eq!(agent.snapshot().await.chars().count(), 10);
    agent.end().await;
}

#[tokio::test]
async fn every_headless_tab_has_the_same_viewport() {
    let site = Site::start().await;
    let page = site.page("/", "<button id=full onclick='document.fullscreenElement ? document.exitFullscreen() : this.requestFullscreen()'>Full</button><button id=pop onclick=\"open('/', '', 'width=300,height=200')\">Pop</button>");
    let mut other_screen = Home::new();
    other_screen.set_browser_flags(&["--screen-info={1000x600}"]);
    for home in [Home::new(), other_screen] {
        let agent = Agent::private(&home).await;
        agent.go(&page).await;
        for (tool, arguments) in [
            ("snapshot", json!({})),
            ("press", json!({"key": "F11"})),
            ("click", json!({"css": "#full"})),
            ("click", json!({"css": "#full"})),
            ("click", json!({"css": "#pop"})),
            ("close_tab", json!({"tab_id": "tab-1"})),
            ("new_tab", json!({})),
        ] {
            agent.ok(tool, arguments.clone()).await;
            assert_eq!(png_size(&agent.ok("screenshot", json!({})).await), [1280, 720], "after {tool} {arguments}");
        }
        agent.end().await;
    }
}

#[tokio::test]
async fn a_zoomed_site_is_pictured_in_its_own_pixels() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.ok("start", json!({})).await;
    agent.ok("close", json!({})).await;
    home.zoom("profile", 2.0);
    agent.go(site.page("/", SCROLLED)).await;
    let viewport = agent.ok("screenshot", json!({})).await;
    assert_eq!((png_size(&viewport), red_box(&viewport)), ([640, 360], [200, 100, 120, 40]));
    assert_eq!(red_box(&agent.ok("screenshot", json!({"css": "#box"})).await), [0, 0, 120, 40]);
    assert_eq!(red_box(&agent.ok("screenshot", json!({"full_page": true})).await), [200, 700, 120, 40]);
    agent.end().await;
}

#[tokio::test]
async fn a_scaled_display_is_pictured_in_the_pages_pixels_at_any_zoom() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start_with(&home, &["--force-device-scale-factor=2"]).await;
    let tab = browser.open(&site.page("/", SCROLLED)).await;
    for zoom in [1.0, 1.5, 0.75] {
        browser.in_worker(&format!("chrome.tabs.setZoom({tab}, {zoom})")).await;
        let once_zoomed = format!(
            "(async () => {{ while (devicePixelRatio !== 2 * {zoom}) await new Promise(requestAnimationFrame); scrollTo(0, 600) }})()"
        );
        agent.ok("edge_eval", json!({"code": once_zoomed})).await;
        let red_in = async |clip| red_box(&agent.ok("edge_screenshot", json!({"format": "png", "clip": clip})).await);
        assert_eq!(red_in(Value::Null).await, [200, 100, 120, 40], "{zoom}");
        assert_eq!(red_in(json!({"x": 180, "y": 80, "width": 200, "height": 100})).await, [20, 20, 120, 40], "{zoom}");
    }
    browser.quit().await;
}

#[tokio::test]
async fn a_page_that_is_being_replaced_is_pictured_all_the_same() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    site.page("/next", "<p>Next");
    agent
        .go(site.page("/", "<script>fetch('/data?late=300').then(() => (location = '/next?late=500'))</script>"))
        .await;
    site.asked_for("/next").await;
    assert_eq!(png_size(&agent.ok("screenshot", json!({})).await), [1280, 720]);
    agent.end().await;
}

#[tokio::test]
async fn marks_are_drawn_in_the_picture_and_a_part_is_not_called_the_whole() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    let button = "<button style='position: absolute; left: 200px; top: 100px; width: 120px; height: 40px; background: none; border: 0'>Go</button>";
    agent.go(site.page("/", &format!("<body style='margin: 0'>{button}<div style='height: 100vh; overflow: auto'><div style='height: 3000px'></div></div>"))).await;
    agent.ok("snapshot", json!({})).await;
    let plain = agent.ok("screenshot", json!({"css": "button"})).await;
    assert_eq!(red_box(&agent.ok("screenshot", json!({"css": "button", "marks": true})).await), [0, 0, 120, 40]);
    assert_eq!(agent.ok("screenshot", json!({"css": "button"})).await, plain);
    let batch = agent.ok("batch", json!({"steps": [{"action": "screenshot", "full_page": true}]})).await;
    crate::has!(batch, "not the whole page");
    agent.end().await;
}
