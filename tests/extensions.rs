//! Plugins, the keys that toolsets lack, and the platforms of Hermes' gateway.

use crate::harness::*;

#[tokio::test]
async fn a_plugin_is_switched_and_a_toolset_names_the_key_that_it_lacks() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    a.write(
        "plugins/greeter/plugin.yaml",
        "name: greeter\ndescription: Greets\n",
    );
    let code = "def register(ctx):\n    ctx.register_command('greet', lambda _: 'Greetings.')\n";
    a.write("plugins/greeter/__init__.py", code);
    a.configure(json!({"platform_toolsets": {"cli": ["terminal", "x_search"]}}));
    let read = async || a.call("read_extensions", json!({})).await;
    let first = read().await;
    assert_eq!(
        first["plugins"][0],
        json!({"id": "greeter", "label": "greeter", "about": "Greets", "on": false})
    );
    assert_eq!(first["lacking_keys"], json!({"x_search": ["XAI_API_KEY"]}));

    a.save(json!({"plugin": {"id": "greeter", "on": true}}))
        .await;
    assert_eq!(a.command("/greet").await, "Greetings.");
    a.save(json!({"key": {"name": "XAI_API_KEY", "value": "a-key"}}))
        .await;
    let second = read().await;
    assert!(second["plugins"][0]["on"] == true && second["lacking_keys"]["x_search"].is_null());

    a.save(json!({"plugin": {"id": "greeter", "on": false}}))
        .await;
    assert!(a.command("/greet").await.starts_with("There is no command"));
    let refused = a
        .try_call(
            "save_settings",
            json!({"edit": {"plugin": {"id": "other", "on": true}}}),
        )
        .await;
    refused.unwrap_err().is(404, "no plugin named other");
}

#[tokio::test]
async fn a_platforms_form_comes_from_hermes_and_what_it_saves_is_what_the_gateway_reads() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let discord = async || one_of(&a.call("list_platforms", json!({})).await, "id", "discord");
    let before = discord().await;
    let token = one_of(&before["fields"], "name", "DISCORD_BOT_TOKEN");
    assert!(before["on"] == false && token["secret"] == true && token["required"] == true);

    let switch = json!({"path": ["platforms", "discord", "enabled"], "value": true});
    let keys = json!({"DISCORD_BOT_TOKEN": "a-bot-token", "DISCORD_ALLOWED_USERS": "7,8"});
    a.save(json!({"several": {"values": [switch], "keys": keys}}))
        .await;

    let after = discord().await;
    assert!(after["on"] == true && !after.to_string().contains("a-bot-token"));
    assert_eq!(
        one_of(&after["fields"], "name", "DISCORD_ALLOWED_USERS")["value"],
        "7,8"
    );
    let read = a.hermes(
        "from hermes_cli.env_loader import load_hermes_dotenv; load_hermes_dotenv()\n\
         from gateway.config import load_gateway_config, Platform\n\
         own = load_gateway_config().platforms[Platform.DISCORD]; print(own.enabled, own.token)",
    );
    assert_eq!(read.trim(), "True a-bot-token");
}

#[tokio::test]
async fn a_pairing_request_is_approved_and_taken_back_in_its_own_profile() {
    let stoa = Stoa::start().await;
    let a = stoa.profile("a");
    let store = "from gateway.pairing import PairingStore; store = PairingStore()\n";
    let code = a.hermes(&format!(
        "{store}print(store.generate_code('discord', '7', 'Sam'))"
    ));
    let is_approved = || a.hermes(&format!("{store}print(store.is_approved('discord', '7'))"));
    let change = async |profile: Profile<'_>, change: Value| {
        profile
            .try_call("change_pairing", json!({"change": change}))
            .await
    };
    let approval = |code: &str| json!({"approve": {"platform": "discord", "code": code}});

    let waiting = a.call("read_pairing", json!({})).await["waiting"].take();
    assert_eq!(each(&waiting, "user_name"), ["Sam"]);
    change(stoa.profile("b"), approval(&code))
        .await
        .unwrap_err()
        .is(404, "no such request");
    change(a, approval("WRONG"))
        .await
        .unwrap_err()
        .is(404, "no such request");
    let proof = waiting[0]["request"].as_str().unwrap_or(&code);
    change(a, approval(proof)).await.unwrap();

    assert_eq!(is_approved().trim(), "True");
    change(
        a,
        json!({"revoke": {"platform": "discord", "user_id": "7"}}),
    )
    .await
    .unwrap();
    assert_eq!(is_approved().trim(), "False");
}
