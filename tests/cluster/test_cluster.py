"""Real processes, on made-up fingers. `run` beside this file sets up what they need."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import Cluster, synthesise, wait_until
from load import Load
from trials import RACERS, faults, race


class Scratch(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # PostgreSQL may run as another user.
        self.scratch.chmod(0o711)
        self.templates = synthesise(self.scratch / "prints", 48)

    def start(self, shards: int, replicas: int = 1, fronts: int = 0) -> Cluster:
        cluster = self.enterContext(Cluster(self.scratch / "cluster", shards, replicas, fronts))
        wait_until(cluster.is_whole, "the cluster does not start")
        return cluster

    def enroll(self, cluster: Cluster, gallery: object) -> None:
        cluster.lines("enroll", gallery, *self.templates, "--subject-from", "name", "--min-quality", 0)

    def assert_finds_all(self, cluster: Cluster, **variables: str) -> None:
        found = cluster.lines("identify", cluster.url, *self.templates, **variables)
        self.assertEqual([line["match"] for line in found], [path.stem for path in self.templates])

    def assert_fails(self, ran: subprocess.CompletedProcess[str], cause: str) -> None:
        self.assertEqual(ran.returncode, 2)
        self.assertIn(cause, ran.stdout + ran.stderr)


class Faults(Scratch):
    def test_no_fault_gives_a_wrong_answer_and_one_racer_wins(self) -> None:
        cluster = self.start(4, 2, 2)
        with Load(cluster, self.templates[:44]) as load:
            failed = {name: counts["failed searches"] for name, counts, _ in faults(cluster, load, 30)}
        self.assertEqual(load.audit(), [])
        self.assertEqual((failed.pop("kill a replica"), failed.pop("pause a searcher")), (0, 0))
        self.assertTrue(failed["kill both replicas of a shard"] and failed["kill PostgreSQL"], failed)
        for template in self.templates[44:]:
            self.assertEqual(race(cluster, template), {201: 1, 409: RACERS - 1})

    def test_the_number_of_shards_changes_under_load_and_fails_no_search(self) -> None:
        cluster = self.start(0, fronts=1)
        with Load(cluster, self.templates) as load:
            old: list[subprocess.Popen[bytes]] = []
            for count in (2, 3, 0):
                load.wait_for("changes", 20)
                if count:
                    self.assert_fails(cluster.run("shards", cluster.url, "--set", count), "no searcher")
                new = [cluster.start_searcher(f"{number + 1}/{count}") for number in range(count)]
                cluster.lines("shards", cluster.url, "--set", count, "--wait")
                for searcher in old:
                    searcher.kill()
                old = new
            load.wait_for("changes", 20)
        self.assertEqual((load.audit(), load.counts["failed searches"], load.counts["failed changes"]), ([], 0, 0))


class Commands(Scratch):
    def test_an_embedded_gallery_moves_in_and_searchers_mend_themselves(self) -> None:
        cluster, embedded, export = self.start(2), self.scratch / "embedded", self.scratch / "export"
        self.enroll(cluster, embedded)
        cluster.lines("export", embedded, export)
        cluster.lines("import", cluster.url, export)
        self.assert_finds_all(cluster)
        cluster.lines("import", self.scratch / "twin", export)
        pairs = cluster.lines("dedup", embedded, "--against", cluster.url)
        self.assertEqual(pairs, cluster.lines("dedup", embedded, "--against", self.scratch / "twin"))
        self.assertEqual(sum(pair["subject"] == pair["other"] for pair in pairs), len(self.templates))
        self.assertEqual(cluster.lines("check", cluster.url)[0]["prints"], len(self.templates))
        self.assertEqual(list((cluster.folder / "cache").rglob("*.seg")), [])
        self.assert_fails(cluster.run("identify", cluster.url, self.templates[0], RIDGETREE_NATS_URL=""), "NATS_URL")

        # One loses its disk. The other's templates are spoilt, which it finds out in a search.
        cluster.kill("searcher-1-1")
        shutil.rmtree(cluster.folder / "searcher-1-1")
        cluster.kill("searcher-2-1")
        for file in (cluster.folder / "searcher-2-1").rglob("store.db*"):
            content = file.read_bytes()
            for template in self.templates:
                content = content.replace(template.read_bytes()[20:60], bytes(40))
            file.write_bytes(content)
        answers: list[str] = []
        while len(answers) < 200 and answers[-1:] != ["match"]:
            ran = cluster.run("identify", cluster.url, self.templates[0], "--json")
            answers.append(json.loads(ran.stdout)["outcome"])
        self.assertEqual(set(answers), {"error", "match"})
        self.assert_finds_all(cluster)

    def test_what_is_over_the_payload_limit_is_refused_by_name(self) -> None:
        cluster = self.start(1)
        self.enroll(cluster, cluster.url)
        with (cluster.folder / "nats.conf").open("a") as configuration:
            configuration.write("max_payload: 600\n")
        cluster.kill("nats")
        wait_until(cluster.is_whole, "NATS does not come back")
        self.assert_fails(cluster.run("identify", cluster.url, *self.templates, "--together"), "fewer prints")
        bare = self.scratch / "bare.xyt"
        bare.write_text("".join(f"{40 + 37 * n % 200} {40 + 23 * n} {31 * n} 60\n" for n in range(10)))
        self.assert_fails(cluster.run("identify", cluster.url, bare, "--top", 48), "fewer candidates")


class Credentials(Scratch):
    def certify(self, name: str) -> Path:
        """An authority, and beside it a certificate for 127.0.0.1 alone that serves both sides."""
        folder = self.scratch / name
        folder.mkdir()
        common = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        leaf = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
        for rest in ("-subj /CN=ca -keyout ca.key -out ca.pem", f"-subj /CN=ridgetree -keyout key -out cert {leaf}"):
            subprocess.run(f"{common} {rest}".split(), cwd=folder, check=True, capture_output=True)
        return folder

    def test_both_servers_are_verified_and_no_secret_is_shown(self) -> None:
        cluster, ours, theirs = self.start(0), self.certify("ours"), self.certify("theirs")
        self.assert_fails(cluster.run("info", f"{cluster.url}?sslmode=require"), "TLS")
        data = cluster.folder / "postgres" / "data"
        shutil.chown(ours / "key", data.stat().st_uid)
        with (data / "postgresql.conf").open("a") as file:
            file.write(f"ssl=on\nssl_cert_file='{ours}/cert'\nssl_key_file='{ours}/key'\nssl_ca_file='{ours}/ca.pem'\n")
        (data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-full\n")
        password, nats_password = (cluster.folder / "postgres.password").read_text(), "a long secret of ann"
        (cluster.folder / "nats.conf").write_text(
            f'authorization {{ user: ann, password: "{nats_password}" }}\n'
            f'tls {{ cert_file: "{ours}/cert", key_file: "{ours}/key", ca_file: "{ours}/ca.pem", verify: true }}\n'
        )
        for server in ("POSTGRES", "NATS"):
            cluster.kill(server.lower())
            for name, pem in (("CA", "ca.pem"), ("CERT", "cert"), ("KEY", "key")):
                cluster.variables[f"RIDGETREE_{server}_{name}"] = str(ours / pem)
        del cluster.variables["RIDGETREE_NATS_TOKEN_FILE"]
        cluster.variables |= {"RIDGETREE_NATS_USER": "ann", "RIDGETREE_NATS_PASSWORD": nats_password}
        searcher = cluster.start_searcher("1/1")
        cluster.lines("shards", cluster.url, "--set", 1, "--wait")
        self.enroll(cluster, cluster.url)
        self.assert_finds_all(cluster)

        wrong, nats = "another secret", cluster.variables["RIDGETREE_NATS_URL"]
        shown = [Path(f"/proc/{pid}/cmdline").read_text() for pid in (searcher.pid, cluster.pid("nats"))]
        for url, variables, cause in [
            (cluster.url, {"POSTGRES_CA": f"{theirs}/ca.pem"}, "invalid peer certificate"),
            (cluster.url, {"NATS_CA": f"{theirs}/ca.pem"}, "invalid peer certificate"),
            (cluster.url.replace("127.0.0.1", "localhost") + "?hostaddr=127.0.0.1", {}, "not valid for"),
            (cluster.url, {"NATS_URL": nats.replace("127.0.0.1", "localhost")}, "not valid for"),
            (cluster.url, {"POSTGRES_PASSWORD_FILE": "", "POSTGRES_PASSWORD": wrong}, "password authentication failed"),
            (cluster.url, {"NATS_PASSWORD": wrong}, "authorization violation"),
            (cluster.url, {"NATS_URL": nats.replace("//", f"//ann:{wrong}@")}, "not in the URL"),
            (cluster.url.replace("@", f":{wrong}@"), {}, "RIDGETREE_POSTGRES_PASSWORD"),
            (f"{cluster.url}?password={wrong}", {}, "RIDGETREE_POSTGRES_PASSWORD"),
            (f"{cluster.url}?sslmode=disable", {}, "no encryption"),
        ]:
            named = {f"RIDGETREE_{name}": value for name, value in variables.items()}
            ran = cluster.run("identify", url, self.templates[0], **named)
            self.assert_fails(ran, cause)
            shown += [ran.stdout, ran.stderr]
        shown += [log.read_text() for log in (cluster.folder / "logs").iterdir()]
        self.assertEqual([text for text in shown if any(it in text for it in (password, nats_password, wrong))], [])
