"""On a real cluster: two worker processes, on loopback, with no dashboard."""

import os
import time
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client

import bayesnets as bn
from bayesnets.app.cli import main
from experiments.benchmarks.streaming import loopback
from tests.parts import assert_same, people


@pytest.fixture(scope="module")
def cluster():
    with loopback(2) as started:
        yield started


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        yield connected


def test_the_cluster_is_two_processes_that_listen_on_loopback_only(client):
    workers = set(client.run(os.getpid).values()) - {os.getpid()}
    sockets = [x for pid in (*workers, os.getpid()) for x in psutil.Process(pid).net_connections()]
    assert len(workers) == 2
    assert {x.laddr.ip for x in sockets if x.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "structure",
    [
        bn.naive("sick"),
        bn.full_joint("sick"),
        bn.tan("sick", ["town", "age", "fever", "legs"]),
        bn.learned("sick", ["town", "age", "fever"]),
        [("cough", "fever"), ("town", "fever")],
    ],
    ids=["star", "joint", "tan", "learned", "em"],
)
def test_a_cluster_gives_the_network_that_memory_gives(client, structure):
    frame = people()
    lazy = dd.from_pandas(frame, npartitions=3 if isinstance(structure, list) else 10)
    lazy, frame = (x[(x.id < 100) | (x.id > 400)] for x in (lazy, frame))  # some are empty
    assert_same(bn.fit(lazy, structure), bn.fit(frame, structure))


def test_partitions_may_have_different_and_unknown_categories(client):
    frame = pd.DataFrame({"x": list("bbccaaab"), "y": list("nnnyyyny"), "w": range(8)})
    lazy = dd.from_pandas(frame, npartitions=4).astype({"x": "category"})
    assert not lazy.x.cat.known
    lazy = dd.concat([lazy, dd.from_pandas(lazy._meta, npartitions=1)])
    net = bn.fit(lazy, bn.naive("y"), weights="w")
    assert_same(net, bn.fit(frame, bn.naive("y"), weights="w", states={"x": list("bca")}))
    both = pd.concat([frame] * 2)
    twice = bn.fit(both, bn.naive("y"), weights="w", states={"x": list("bca")})
    assert_same(net.update(lazy, weights="w"), twice)


def test_rows_stay_on_the_workers(client, tmp_path):
    here, mark = os.getpid(), tmp_path / "a row arrived"

    class Tracked(float):
        def __reduce__(self):
            return arrived, (float(self),)

    def arrived(weight):
        if os.getpid() == here:
            mark.touch()
        return Tracked(weight)

    def partition(at):
        frame = pd.DataFrame({"x": list("ab") * 50, "y": list("nyyy") * 25})
        return frame.assign(w=pd.Series([Tracked(1)] * 100, dtype=object))

    with dask.config.set({"dataframe.convert-string": False}):
        lazy = dd.from_map(partition, range(4), meta=partition(0)[:0])
        net = bn.fit(lazy, bn.naive("y"), weights="w")
        assert net.model.families[1].counts.tolist() == [[100, 0], [100, 200]]
        assert not mark.exists()
        lazy.compute()
    assert mark.exists()


def test_predictions_are_lazy_and_keep_the_index(client):
    frame = people().set_index("name").sort_index()
    net, lazy = bn.fit(frame, bn.naive("sick")), dd.from_pandas(frame, npartitions=3)
    chances, labels = net.predict_proba(lazy), net.predict(lazy)
    assert isinstance(chances, dd.DataFrame) and isinstance(labels, dd.Series)
    assert chances.columns.tolist() == ["no", "yes"]
    np.testing.assert_allclose(chances.compute(), net.predict_proba(frame))
    assert labels.compute().to_dict() == net.predict(frame).to_dict()
    with pytest.raises(bn.InvalidInput, match="shares no column"):
        net.predict(lazy[["id"]])


def test_a_note_on_a_worker_reaches_the_user(client):
    net = bn.fit(people(), bn.naive("sick"))
    lazy = dd.from_pandas(pd.DataFrame({"town": ["Lima", "Oslo"]}), npartitions=1)
    with pytest.warns(bn.Note, match="'Lima' in 'town'") as said:
        net.predict(lazy).compute()
        deadline = time.monotonic() + 10
        while not len(said) and time.monotonic() < deadline:  # it travels apart from the result
            time.sleep(0.01)


def test_mistakes_on_a_worker_arrive_as_our_errors(client):
    lazy = dd.from_pandas(people().assign(w=-1.0), npartitions=2)
    with pytest.raises(bn.InvalidInput, match="none blank or negative"):
        bn.fit(lazy, bn.naive("sick"), weights="w")
    with pytest.raises(bn.InvalidInput, match="the name of a column"):
        bn.fit(lazy, bn.naive("sick"), weights=lazy.w)


def test_dask_needs_no_cluster():
    frame, arcs = people(), [("cough", "fever")]
    assert_same(bn.fit(dd.from_pandas(frame, npartitions=2), arcs), bn.fit(frame, arcs))


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_the_commands_take_a_scheduler(cluster, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    people().to_csv("rows.csv", index=False)
    people().to_parquet("rows.parquet", row_group_size=200)
    tasks = cluster.scheduler.n_tasks
    for where, flags in [("here", []), ("there", ["--scheduler", cluster.scheduler_address])]:
        main(["fit", name, "--target", "sick", "-o", f"{where}.json", *flags])
        main(["predict", f"{where}.json", name, "-o", f"{where}.csv", *flags])
    assert cluster.scheduler.n_tasks >= tasks + 2
    assert_same(bn.load("there.json"), bn.load("here.json"))
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


def test_counts_are_the_same_when_a_worker_is_lost_mid_fit(client, tmp_path):
    frame, mark = people(), tmp_path / "lost"

    def fatal_once(part):
        if 300 in part.index and not mark.exists():
            mark.touch()
            os._exit(1)  # this worker's own process, with the summaries that it holds
        return part

    lazy = dd.from_pandas(frame, npartitions=12)
    net = bn.fit(lazy.map_partitions(fatal_once, meta=lazy._meta), bn.naive("sick"))
    assert mark.exists()
    assert_same(net, bn.fit(frame, bn.naive("sick")))


def test_a_filtered_parquet_frame_is_cut_alike_in_every_pass(tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.choice(list("abc"), (1200, 9))).add_prefix("c")
    rows = rows.assign(x=random.random(1200), count=random.integers(9, size=1200))
    dd.from_pandas(rows, npartitions=12).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path)
    for recipe in (bn.naive("c1"), bn.naive("c1", ["x"])):
        fits = (bn.fit(x[x.c0 != "a"], recipe, bins={"x": "mdl"}) for x in (lazy, rows))
        assert_same(*fits)
