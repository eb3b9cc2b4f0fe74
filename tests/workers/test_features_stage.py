import pandas as pd


def test_the_features_stage_on_a_cluster(project, cluster):
    project.configure("corpora: {demo: {ingestion: {demo: {tracks: 12}}}}")
    first = ("--pipelines", "demo.ingestion,demo.features")
    assert "extracting 12 of 12" in project.run(*first, "--params", f"scheduler={cluster.address}")
    assert cluster.tasks_done() > 12
    assert len(list(project.root.glob("data/04_feature/cache/Cues-*/*/*.npz"))) == 12
    assert pd.read_csv(project.reporting("demo") / "skipped_files.csv").empty
