from reid_ros.drawing.image_boxes import BoxSorter


def test_an_image_counts_as_empty_only_after_its_list_had_time_to_come(moment):
    sorter = BoxSorter()
    sorter.note_report("north", 10**9)
    assert sorter.sort(moment(0.9, seen=())) == {}
    assert len(sorter.sort(moment(1))["north"].seen) == 1
    sorter.note_report("north", 2 * 10**9)
    assert sorter.sort(moment(2, seen=())) == {}
    empty = sorter.sort(moment(3, seen=()))["north"]
    assert (empty.stamp_ns, len(empty.seen)) == (2 * 10**9, 0)


def test_a_report_that_comes_after_its_list_does_not_blank_the_image(moment):
    sorter = BoxSorter()
    sorter.sort(moment(1))
    sorter.note_report("north", 10**9)
    assert sorter.sort(moment(2, seen=())) == sorter.sort(moment(3, seen=())) == {}
