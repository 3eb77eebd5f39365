"""Small files under the names that the samples use. All tensors have one shape, so any CP model fits them."""

import gzip
import lzma
import shutil

import numpy as np
import scipy.io
import scipy.sparse
from pages import SCRATCH, SOURCE, execute

INPUTS = SCRATCH / "inputs"
SHAPE = (12, 10, 8)


def write(text, *names):
    for name in names:
        opener = {"gz": gzip.open, "xz": lzma.open}.get(name.rpartition(".")[2], open)
        with opener(INPUTS / name, "wt") as file:
            file.write(text)


def save(array, *names):
    for name in names:
        np.save(INPUTS / name, array)


def write_tensors(random):
    tensor = np.einsum("ir,jr,kr->ijk", *(random.random((size, 2)) for size in SHAPE))
    save(tensor, "data.npy", "spectra.npy", "large.npy")
    save(np.where(random.random(SHAPE) < 0.1, np.nan, tensor), "with-holes.npy")
    scipy.io.savemat(INPUTS / "data.mat", {"X": tensor, "note": np.eye(2)})
    lines = [f"{i + 1} {j + 1} {k + 1} {value}\n" for (i, j, k), value in np.ndenumerate(tensor)]
    write("".join(lines), "data.tns", "new.tns", "data.tns.gz", "data.tns.xz", "observed.tns.gz")
    write("".join(lines[::100]), "places.tns", "held-out.tns")
    write("who,where,count\nann,paris,3\nbob,rome,1\n", "visits.csv")


def write_matrices(random):
    counts = random.poisson(1, (40, 30))
    scipy.io.mmwrite(INPUTS / "counts.mtx", scipy.sparse.coo_matrix(counts))
    save(counts, "images.npy")
    stream = random.normal(size=(300, 4))
    save(stream, "stream.npy", "eeg.npy", "x.npy")
    save(stream + 1j * stream[::-1], "array.npy")
    save(stream.sum(axis=1), "y.npy")


def write_ratings(random):
    def table(ratings):
        return "userId,movieId,rating\n" + "".join(f"{user},{item},{stars}\n" for user, item, stars in ratings)

    def blocks(items, line):
        return "".join(f"{item}:\n" + "".join(line.format(*r) for r in ratings if r[1] == item) for item in items)

    ratings = [(u, i, random.integers(1, 6)) for u in range(1, 51) for i in range(250, 270) if (u + i) % 3]
    write(table(ratings), "ratings.csv", "all.csv", "updated.csv")
    write(table(ratings).replace(",", "\t"), "plays.tsv")
    write(table(r for n, r in enumerate(ratings) if n % 10), "train.csv")
    write(table(ratings[::10]), "test.csv", "held-out.csv")
    write(table([("ann", 250, 5), ("ann", 251, 1)]), "newcomer.csv", "newcomers.csv")
    write("42,250\n7,260\n", "pairs.csv")
    write(blocks(range(250, 260), "{0},{2},2005-09-06\n"), "combined_data_1.txt")
    write(blocks(range(260, 270), "{0},{2},2005-09-06\n"), "combined_data_2.txt")
    write("250:\n1\n3\n", "probe.txt")


def make_inputs():
    INPUTS.mkdir()
    random = np.random.default_rng(1)
    write_tensors(random)
    write_matrices(random)
    write_ratings(random)
    execute("polyad cp data.tns --rank 2 --iters 10 --output model.npz", INPUTS)
    execute("polyad als ratings.csv --rank 2 --output recommender.npz", INPUTS)


def folder_for(page):
    """A copy of the inputs, and what a reader in the source folder has."""
    folder = shutil.copytree(INPUTS, SCRATCH / "pages" / page.name.replace(" ", "_"))
    (folder / "examples").symlink_to(SOURCE / "examples")
    (folder / "build").symlink_to(SCRATCH / "prefix/bin")
    return folder
