//! `skill` teaches what the executable can do, and no more.

use crate::support::{ADMIN, Options, READONLY, ROLES, World};

/// The command lines that a skill shows.
pub(crate) fn examples(skill: &str) -> Vec<Vec<String>> {
    let section = skill.split("## ").find(|section| section.starts_with("Commands")).unwrap();
    section.lines().filter_map(|line| shlex::split(line.split('`').nth(1)?)).collect()
}

#[test]
fn a_skill_has_the_agent_skills_form_and_every_exit_code() {
    let world = World::direct(Options::empty());
    for role in ROLES {
        let run = world.run(role, &["skill"]);
        let (skill, name) = (run.text(), role.executable.rsplit('/').next().unwrap());
        let head: Vec<_> = skill.lines().take(4).collect();
        assert_eq!([head[0], head[1], head[3]], ["---", &format!("name: {name}"), "---"]);
        let description = head[2].strip_prefix("description: ").unwrap();
        assert!(description.len() <= 1024 && !description.contains(": "), "{description}");
        assert!((0..=9).all(|exit| skill.contains(&format!("\n- {exit}: "))));
        assert!(skill.len() < 6_000, "{} bytes", skill.len());
    }
}

#[test]
fn a_skill_names_no_command_outside_its_role() {
    let world = World::direct(Options::empty());
    let teaches_sending = |role| {
        let run = world.run(role, &["skill"]);
        (
            examples(run.text()).iter().any(|line| line[0] == "send"),
            run.text().contains("--dry-run"),
        )
    };
    assert_eq!([READONLY, ADMIN].map(teaches_sending), [(false, false), (true, true)]);
}
