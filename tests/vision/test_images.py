import io
import struct
import zlib
from unittest.mock import Mock

import numpy as np
import PIL.Image
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageCms

from vision import images
from vision.images import ImageError, decode_image, encode_jpeg, load_image, resize, shrink

ORIENTATION = 0x0112
Turn = PIL.Image.Transpose
STORED_AS = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}
CLEAN = np.kron(np.random.default_rng(0).integers(40, 215, (2, 3, 3)), np.ones((32, 32, 1))).astype(np.uint8)
PICTURE = PIL.Image.fromarray(CLEAN[..., ::-1].copy())


def saved(picture, kind, **options):
    pillow_heif.register_heif_opener()
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def assert_reads_as(data, expected=CLEAN):
    image = decode_image(data, "photo")
    assert (image.shape, image.dtype) == (expected.shape, np.uint8)
    assert abs(image.astype(int) - expected).mean() < 5


def refusal(data):
    with pytest.raises(ImageError) as caught:
        decode_image(data, "photo.jpg")
    assert str(caught.value).startswith("photo.jpg: ")
    return caught.value.code


def png_claiming(width, height):
    data = bytearray(saved(PICTURE, "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("MPO", "RGB", {"save_all": True, "append_images": [PICTURE.rotate(180)]}),
        ("PNG", "RGBA", {}),
        ("WEBP", "RGB", {}),
        ("WEBP", "RGBA", {"lossless": True}),
        ("HEIF", "RGB", {"quality": 90}),
        ("BMP", "RGB", {}),
        ("TIFF", "RGB", {}),
        ("GIF", "RGB", {}),
    ],
)
def test_every_format_reads_like_the_clean_picture(kind, mode, options):
    assert_reads_as(saved(PICTURE.convert(mode), kind, **options))


@pytest.mark.parametrize(
    ("kind", "orientation"), [*(("JPEG", n) for n in STORED_AS), ("PNG", 6), ("WEBP", 8), ("HEIF", 6), ("TIFF", 6)]
)
def test_rotated_photos_come_out_upright(kind, orientation):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = orientation
    assert_reads_as(saved(PICTURE.transpose(STORED_AS[orientation]), kind, exif=exif.tobytes()))


def test_broken_metadata_is_ignored():
    assert_reads_as(saved(PICTURE, "JPEG", exif=b"Exif\0\0MM\0*\xff\xff\xff\xffjunk", icc_profile=b"junk"))


def test_a_colour_profile_that_is_already_srgb_changes_nothing():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert_reads_as(saved(PICTURE, "PNG", icc_profile=profile))


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    profile = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    assert_reads_as(saved(PICTURE, "PNG", icc_profile=profile), CLEAN[..., ::-1])


def test_sixteen_bit_grey_keeps_its_tones():
    grey = CLEAN[..., 0]
    assert_reads_as(saved(PIL.Image.fromarray(grey.astype(np.uint16) * 257), "PNG"), np.dstack([grey] * 3))


def test_what_is_transparent_is_white():
    picture = PICTURE.convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 32, 32))
    expected = CLEAN.copy()
    expected[:32, :32] = 255
    assert_reads_as(saved(picture, "PNG"), expected)


@pytest.mark.parametrize("name", ["うしコロ　１.JPG", "really a png.heic", "no extension"])
def test_the_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(saved(PICTURE, "PNG"))
    assert np.array_equal(load_image(tmp_path / name), CLEAN)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not_a_picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not_a_picture"),
        (b"\0\0\0\x18ftypisom\0\0\0\0isommp41", "not_a_picture"),
        (encode_jpeg(CLEAN)[:40], "damaged"),
        (encode_jpeg(CLEAN)[:-60], "damaged"),
        (saved(PICTURE, "PNG")[:-60], "damaged"),
        (saved(PICTURE, "HEIF")[:-60], "damaged"),
        (png_claiming(9000, 9000), "too_many_pixels"),
        (png_claiming(100_000, 100_000), "too_many_pixels"),
        (png_claiming(30_000, 2), "too_many_pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_pictures_are_refused_with_the_cause(data, code):
    assert refusal(data) == code


def test_bad_paths_are_refused_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_BYTES", 100)
    (tmp_path / "huge.jpg").write_bytes(bytes(101))
    paths = {"absent.jpg": "missing", "": "folder", "huge.jpg": "file_too_large", "x" * 999: "unreadable"}
    for name, code in paths.items():
        with pytest.raises(ImageError) as caught:
            load_image(tmp_path / name)
        assert (caught.value.code, caught.value.name) == (code, str(tmp_path / name))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([saved(PICTURE, kind) for kind in ("JPEG", "PNG", "WEBP")]),
    st.dictionaries(st.integers(0, 150), st.integers(0, 255), min_size=1, max_size=3),
)
def test_corrupted_bytes_give_a_picture_or_a_refusal(original, damage):
    data = bytes(damage.get(place, byte) for place, byte in enumerate(original))
    try:
        image = decode_image(data, "photo")
    except ImageError as error:
        assert error.code in {"damaged", "not_a_picture", "too_many_pixels"}
    else:
        assert (image.ndim, image.shape[2], image.dtype) == (3, 3, np.uint8)


def test_shrinking_averages_fine_detail_and_never_enlarges():
    stripes = np.tile(np.array([0, 255], np.uint8)[None, :, None], (600, 500, 3))
    assert abs(resize(stripes, 210, 126).astype(int) - 128).mean() < 25
    assert shrink(stripes, 100).shape == (60, 100, 3)
    assert shrink(stripes, 2000) is stripes


@pytest.mark.parametrize("failure", [MemoryError(), OSError("broken data stream")], ids=["Pillow", "libjpeg"])
def test_a_lack_of_memory_is_not_called_damage(monkeypatch, failure):
    whole = saved(PICTURE, "JPEG")
    monkeypatch.setattr("PIL.ImageFile.ImageFile.load", Mock(side_effect=failure))
    monkeypatch.setattr(images, "_DECODING_BYTES_A_PIXEL", 2**48)
    with pytest.raises(MemoryError, match="photo: there is not enough memory"):
        decode_image(whole, "photo")


def test_a_jpeg_cut_short_and_given_an_end_marker_is_read_with_its_missing_part_grey():
    """As docs/pictures.md says: libjpeg only warns, and Pillow passes no warning on."""
    whole = encode_jpeg(np.random.default_rng(0).integers(0, 60, (128, 128, 3), np.uint8))
    image = decode_image(whole[: len(whole) // 2] + b"\xff\xd9", "photo")
    assert image[:16].mean() < 60 and (image[-16:] == 128).all()
