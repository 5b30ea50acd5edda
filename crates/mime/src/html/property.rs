//! The CSS properties that can hide text. A value that is not understood has no effect.

pub(super) type Rgba = [f32; 4];

/// Pixels past which a shifted box has left any screen.
const OFF_SCREEN: f32 = 500.0;
const DEFAULT_FONT_PX: f32 = 16.0;

/// Ways to hide an element with all that is in it. A later declaration can undo each.
#[derive(Clone, Copy)]
pub(super) enum Switch {
    Undisplayed,
    Clipped,
    ScaledAway,
    Indented,
    PushedOut,
    MovedOut,
    Positioned,
    NoHeight,
    NoMaxHeight,
    NoWidth,
    NoMaxWidth,
    CutsOverflow,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Set(Switch, bool),
    Visible(bool),
    Opacity(f32),
    FontPx(f32),
    FontScale(f32),
    Color(Rgba),
    InheritedColor,
    Background(Rgba),
    BackgroundImage,
    KeepsLines(bool),
}

#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub(super) effect: Effect,
    pub(super) important: bool,
}

/// CSS in lower case, without comments and escapes.
pub(super) fn normalized(css: &str) -> String {
    let mut plain = String::with_capacity(css.len());
    let mut rest = css;
    while let Some(at) = rest.find(['/', '\\']) {
        plain.push_str(&rest[..at]);
        let (mark, after) = rest[at..].split_at(1);
        let digits = after.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
        if mark == "/" && after.starts_with('*') {
            rest = after[1..].split_once("*/").map_or("", |(_, rest)| rest);
        } else if mark == "\\" && digits > 0 {
            plain.extend(u32::from_str_radix(&after[..digits], 16).ok().and_then(char::from_u32));
            rest = after[digits..].strip_prefix(' ').unwrap_or(&after[digits..]);
        } else {
            plain.push_str(mark.trim_matches('\\'));
            rest = after;
        }
    }
    plain.push_str(rest);
    plain.to_ascii_lowercase()
}

/// The declarations in a normalized block.
pub(super) fn declarations(block: &str) -> impl Iterator<Item = Declaration> {
    block.split(';').filter_map(|declaration| {
        let (name, value) = declaration.split_once(':')?;
        let (value, priority) = value.split_once('!').unwrap_or((value, ""));
        let effect = effect(name.trim(), value.trim())?;
        Some(Declaration { effect, important: priority.trim() == "important" })
    })
}

fn effect(name: &str, value: &str) -> Option<Effect> {
    use Effect::Set;
    let is_tiny = || pixels(value).is_some_and(|px| px <= 1.0) && !is_share(value);
    let is_far = |px: f32| px <= -OFF_SCREEN || px >= 6.0 * OFF_SCREEN;
    let any_far = || arguments(value).filter_map(pixels).any(is_far);
    Some(match name {
        "display" if value == "none" => Set(Switch::Undisplayed, true),
        "display" => {
            let shown = ["block", "inline", "table", "flex", "grid", "list-item", "contents"];
            shown.iter().find(|kind| value.starts_with(**kind))?;
            Set(Switch::Undisplayed, false)
        }
        "visibility" if value == "visible" => Effect::Visible(true),
        "visibility" if matches!(value, "hidden" | "collapse") => Effect::Visible(false),
        "opacity" => Effect::Opacity(match number(value)? {
            (percent, "%") => percent / 100.0,
            (share, _) => share,
        }),
        "font-size" => font_size(value)?,
        "font" => value.split([' ', '/']).find_map(font_size)?,
        "color" if value == "inherit" => Effect::InheritedColor,
        "color" | "-webkit-text-fill-color" => Effect::Color(color(value)?),
        "background" | "background-image"
            if value.contains("url(") || value.contains("gradient(") =>
        {
            Effect::BackgroundImage
        }
        "background" | "background-color" => {
            Effect::Background(color(value).or_else(|| value.split(' ').find_map(color))?)
        }
        "height" => Set(Switch::NoHeight, is_tiny()),
        "max-height" => Set(Switch::NoMaxHeight, is_tiny()),
        "width" => Set(Switch::NoWidth, is_tiny()),
        "max-width" => Set(Switch::NoMaxWidth, is_tiny()),
        "overflow" | "overflow-x" | "overflow-y" => Set(Switch::CutsOverflow, value != "visible"),
        "position" => Set(Switch::Positioned, value != "static"),
        "left" | "right" | "top" | "bottom" | "inset" if any_far() => Set(Switch::MovedOut, true),
        "margin" | "margin-left" | "margin-top" if any_far() => Set(Switch::PushedOut, true),
        "text-indent" => Set(Switch::Indented, any_far()),
        "transform" => {
            let shrunk =
                value.starts_with("scale") && arguments(value).any(|n| pixels(n) == Some(0.0));
            Set(Switch::ScaledAway, shrunk || value.contains("translate") && any_far())
        }
        "clip" => {
            let empty = arguments(value).filter_map(pixels).all(|px| px <= 1.0);
            Set(Switch::Clipped, value.starts_with("rect") && empty)
        }
        "clip-path" => {
            let empty = ["inset(50%", "inset(100%", "circle(0)", "circle(0px", "circle(0%"];
            Set(Switch::Clipped, empty.iter().any(|shape| value.starts_with(shape)))
        }
        "white-space" => Effect::KeepsLines(value.starts_with("pre")),
        _ => return None,
    })
}

fn arguments(value: &str) -> impl Iterator<Item = &str> {
    value.split([' ', ',', '(', ')'])
}

fn is_share(value: &str) -> bool {
    number(value).is_some_and(|(amount, unit)| unit == "%" && amount > 0.0)
}

fn number(value: &str) -> Option<(f32, &str)> {
    let unit =
        value.find(|c: char| !matches!(c, '0'..='9' | '.' | '-' | '+')).unwrap_or(value.len());
    Some((value[..unit].parse().ok()?, &value[unit..]))
}

/// Shares of the page are taken on a window 1000 pixels wide.
pub(super) fn pixels(value: &str) -> Option<f32> {
    let (amount, unit) = number(value)?;
    let scale = match unit {
        "" | "px" => 1.0,
        "pt" => 4.0 / 3.0,
        "em" | "rem" | "pc" => DEFAULT_FONT_PX,
        "ex" | "ch" | "%" | "vw" | "vh" => 10.0,
        "mm" => 3.8,
        "cm" => 38.0,
        "in" => 96.0,
        _ => return None,
    };
    Some(amount * scale)
}

fn font_size(value: &str) -> Option<Effect> {
    match number(value) {
        Some((scale, "em")) => Some(Effect::FontScale(scale)),
        Some((percent, "%")) => Some(Effect::FontScale(percent / 100.0)),
        // In the `font` shorthand, a bare hundred is the weight.
        Some((100.0.., "")) => None,
        Some(_) => pixels(value).map(Effect::FontPx),
        None => {
            let named = matches!(value, "medium" | "initial")
                || value.ends_with("small")
                || value.ends_with("large");
            named.then_some(Effect::FontPx(DEFAULT_FONT_PX))
        }
    }
}

pub(super) fn color(value: &str) -> Option<Rgba> {
    csscolorparser::parse(value).ok().map(|color| color.to_array())
}
