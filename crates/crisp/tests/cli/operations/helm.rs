//! Rows as part of someone's chart.

use super::Board;

const HOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/operations/holder");

#[test]
fn helm_installs_upgrades_rolls_back_and_uninstalls_a_chart_of_rows() {
    let Some(board) = Board::shared() else { return };
    for (namespace, server_side) in
        [("helm-apply", "--server-side=true"), ("helm-patch", "--server-side=false")]
    {
        board.create_namespace(namespace);
        let helm = |args: &[&str]| {
            board.crisp.helm.run(args.iter().chain(&["--namespace", namespace, "--wait"]));
            board.rows("cards", namespace)
        };
        let installed =
            helm(&["install", "rows", HOLDER, server_side, "--set=cards.a=one,cards.b=two"]);
        assert_eq!(installed, [["a", "one"], ["b", "two"]]);
        let upgraded = helm(&["upgrade", "rows", HOLDER, "--set=cards.a=changed,cards.c=three"]);
        assert_eq!(upgraded, [["a", "changed"], ["c", "three"]]);
        assert_eq!(helm(&["rollback", "rows"]), installed);

        let foreign = format!(
            "insert into cards (namespace, name, text) values ('{namespace}', 'z', 'by SQL')"
        );
        board.database.execute(&foreign);
        assert_eq!(helm(&["uninstall", "rows"]), [["z", "by SQL"]]);
    }
}
