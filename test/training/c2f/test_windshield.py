import torch
from torchvision.models.detection import fasterrcnn_resnet50_fpn

from reid_ros.models.networks.faster_rcnn import Network
from training.c2f.windshield_start import load_coco_weights


def test_weights_in_the_layout_of_torchvisions_coco_detector_load():
    coco = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None).eval()
    network = Network("resnet50", size=64, channels=256, proposals=8).eval()
    load_coco_weights(network, coco.state_dict())
    picture = torch.rand(1, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        ours, theirs = network.detector.backbone(picture), coco.backbone(picture)
    torch.testing.assert_close(ours["0"], theirs["0"], rtol=0, atol=1e-3 * theirs["0"].max().item())
    ours, theirs = network.detector.roi_heads.box_predictor, coco.roi_heads.box_predictor
    assert ours.cls_score.out_features == 2
    assert torch.equal(ours.bbox_pred.weight, theirs.bbox_pred.weight[:8])
