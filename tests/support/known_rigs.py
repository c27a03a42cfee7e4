"""The bone names and hierarchies of rigs in common use, as sketches. The maps are model-labelled.

Names follow public tools and documentation, shortened where a rig has hundreds of face bones.
The geometry is made up.
"""

from support.sketches import fingers, sketch

LR, SMALL = ("L", "R"), ("l", "r")
LOWER = "thumb index middle ring pinky"
MID = "Thumb Index Mid Ring Pinky"
LITTLE = "Thumb Index Middle Ring Little"


def humanik(prefix="", spine="Spine Spine1 Spine2", hand="", leg="@ToeBase=toe", head=""):
    text = f"""Hips=hips({" ".join(f"{name}=spine" for name in spine.split())}(
        Neck=neck Head=head {head},
        @Shoulder=clavicle @Arm=upper_arm @ForeArm=lower_arm @Hand=hand {hand and f"({hand})"}),
        @UpLeg=upper_leg @Leg=lower_leg @Foot=foot {leg})"""
    body = sketch(text)
    body.names[:] = [prefix + name for name in body.names]
    return body


MIXAMO_HAND = fingers("- @Hand#1 @Hand#2 @Hand#3 @Hand#4")
NEURON_HAND = fingers("@InHand# @Hand#1 @Hand#2 @Hand#3")


def mixamo(prefix="mixamorig:"):
    leg = "@ToeBase=toe @Toe_End=toe_tip"
    return humanik(prefix, hand=MIXAMO_HAND, leg=leg, head="HeadTop_End=crown")


# Rigs that a family's file describes, with the family's name.
FAMILIES = {
    "Mixamo": ("Mixamo", mixamo()),
    "Mixamo, seventh import": ("Mixamo", mixamo("mixamorig7:")),
    "Mixamo through three.js": ("Mixamo", mixamo("mixamorig")),
    "Perception Neuron": (
        "Perception Neuron",
        humanik(spine="Spine Spine1 Spine2 Spine3", hand=NEURON_HAND, leg=""),
    ),
    "Motorica": (
        "Mixamo",
        humanik(spine="Spine Spine1", hand=fingers("- @Hand#1 @Hand#2 @Hand#3")),
    ),
    "Captury": (
        "Mixamo",
        humanik(spine="Spine Spine1 Spine2 Spine3 Spine4", hand="@HandEE=fingertips"),
    ),
    "Geno": (
        "Geno",
        sketch(f"""Hips=hips(Spine=spine Spine1=spine Spine2=spine Spine3=spine(
            Neck=neck Neck1=neck/head Head=head HeadEnd=crown, @Shoulder=clavicle @Arm=upper_arm(
            @ForeArm=lower_arm(@Hand=hand({MIXAMO_HAND}), @ForeArmEnd=~hand), @ArmEnd=~lower_arm)),
            @UpLeg=upper_leg(@Leg=lower_leg(@Foot=foot @ToeBase=toe @ToeBaseEnd=toe_tip,
            @LegEnd=~foot), @UpLegEnd=~lower_leg))"""),
    ),
    "Qualisys": (
        "Mixamo",
        sketch("""Hips=hips(Spine=spine Spine1=spine Spine2=spine(Neck=neck Head=head,
            @Shoulder=clavicle @Arm=upper_arm @ForeArm=lower_arm @ForeArmRoll=lower_arm/hand
            @Hand=hand), @UpLeg=upper_leg @Leg=lower_leg @Foot=foot @ToeBase=toe)"""),
    ),
    "SOMA": (
        "SOMA",
        sketch(f"""Root=floor Hips=hips(Spine1=spine Spine2=spine Chest=spine(
            Neck1=neck Neck2=neck/head Head=head(HeadEnd=crown, Jaw=jaw, @Eye=eye),
            @Shoulder=clavicle @Arm=upper_arm @ForeArm=lower_arm @Hand=hand({
            fingers(
                "@Hand#1 @Hand#2 @Hand#3 @Hand#4 @Hand#End",
                thumb="- @Hand#1 @Hand#2 @Hand#3 @Hand#End",
            )
        })), @Leg=upper_leg @Shin=lower_leg @Foot=foot @ToeBase=toe @ToeEnd=toe_tip)"""),
    ),
    "Rokoko Newton": (
        "Rokoko",
        sketch(f"""Root=floor Hips=hips(Spine1=spine Spine2=spine Spine3=spine Spine4=spine(
            Neck=neck Head=head HeadTip=crown, @Shoulder=clavicle @Arm=upper_arm
            @ForeArm=lower_arm @Hand=hand({
            fingers(
                "@Finger#Metacarpal @Finger#Proximal @Finger#Medial @Finger#Distal @Finger#Tip",
                "1 2 3 4 5",
                "- @Finger#Metacarpal @Finger#Proximal @Finger#Distal @Finger#Tip",
            )
        })), @Thigh=upper_leg @Shin=lower_leg @Foot=foot @Toe=toe @ToeTip=toe_tip)"""),
    ),
    "Xsens": (
        "Xsens",
        sketch("""Pelvis=hips(L5=spine L3=spine T12=spine T8=spine(Neck=neck Head=head,
            @Shoulder=clavicle @UpperArm=upper_arm @ForeArm=lower_arm @Hand=hand),
            @UpperLeg=upper_leg @LowerLeg=lower_leg @Foot=foot @Toe=toe)"""),
    ),
    "Biovision": (
        "Biovision",
        sketch("""Hips=hips(Chest=spine Chest2=spine(Neck=neck Head=head, @Collar=clavicle
            @UpArm=upper_arm @LowArm=lower_arm @Hand=hand),
            @UpLeg=upper_leg @LowLeg=lower_leg @Foot=foot)"""),
    ),
    "Unreal 5": (
        "Unreal",
        sketch(
            f"""root=floor(pelvis=hips(spine_01=spine spine_02=spine spine_03=spine spine_04=spine
            spine_05=spine(neck_01=neck neck_02=neck/head head=head, clavicle_@=clavicle(
            upperarm_@=upper_arm(lowerarm_@=lower_arm(lowerarm_twist_01_@=lower_arm/hand/hand,
            lowerarm_twist_02_@=lower_arm/lower_arm/hand, hand_@=hand({
                fingers("#_metacarpal_@ #_01_@ #_02_@ #_03_@", LOWER)
            }, wrist_inner_@=~hand)), upperarm_twist_01_@=upper_arm/lower_arm),
            clavicle_scap_@=clavicle/upper_arm)), thigh_@=upper_leg(calf_@=lower_leg(
            foot_@=foot ball_@=toe, calf_twist_01_@=lower_leg/foot),
            thigh_twist_01_@=upper_leg/lower_leg)), ik_foot_root=floor ik_foot_@=~foot,
            ik_hand_root=floor ik_hand_gun=~hand ik_hand_@=~hand)""",
            SMALL,
        ),
    ),
    "Character Creator": (
        "Character Creator",
        sketch(
            f"""CC_Base_BoneRoot=floor CC_Base_Hip=hips(CC_Base_Pelvis=~hips
            CC_Base_@_Thigh=upper_leg(CC_Base_@_Calf=lower_leg(CC_Base_@_Foot=foot(
            CC_Base_@_ToeBaseShareBone=~toe, CC_Base_@_ToeBase=toe CC_Base_@_MidToe1=toe_tip),
            CC_Base_@_CalfTwist01=~lower_leg CC_Base_@_CalfTwist02=lower_leg/foot,
            CC_Base_@_KneeShareBone=~lower_leg), CC_Base_@_ThighTwist01=~upper_leg
            CC_Base_@_ThighTwist02=upper_leg/lower_leg), CC_Base_Waist=spine CC_Base_Spine01=spine
            CC_Base_Spine02=spine(CC_Base_NeckTwist01=neck CC_Base_NeckTwist02=neck/head
            CC_Base_Head=head CC_Base_FacialBone=~head(CC_Base_JawRoot=jaw, CC_Base_@_Eye=eye),
            CC_Base_@_RibsTwist=chest/breast CC_Base_@_Breast=breast, CC_Base_@_Clavicle=clavicle
            CC_Base_@_Upperarm=upper_arm(CC_Base_@_Forearm=lower_arm(
            CC_Base_@_ForearmTwist01=~lower_arm CC_Base_@_ForearmTwist02=lower_arm/hand,
            CC_Base_@_ElbowShareBone=~lower_arm, CC_Base_@_Hand=hand({
                fingers("- CC_Base_@_#1 CC_Base_@_#2 CC_Base_@_#3", MID)
            })), CC_Base_@_UpperarmTwist01=~upper_arm
            CC_Base_@_UpperarmTwist02=upper_arm/lower_arm)))""",
            LR,
        ),
    ),
    "Valve": (
        "3ds Max Biped",
        sketch(
            f"""^Pelvis=hips(^Spine=spine ^Spine1=spine ^Spine2=spine ^Spine4=spine(^Neck1=neck
            ^Head1=head, ^@_Clavicle=clavicle ^@_UpperArm=upper_arm ^@_Forearm=lower_arm(
            ^@_Ulna=lower_arm/hand, ^@_Wrist=~hand, ^@_Hand=hand({
                fingers("- ^@_Finger# ^@_Finger#1 ^@_Finger#2", "0 1 2 3 4")
            }))), ^@_Thigh=upper_leg ^@_Calf=lower_leg ^@_Foot=foot ^@_Toe0=toe)""".replace(
                "^", "ValveBiped.Bip01_"
            ),
            LR,
        ),
    ),
    "Biped": (
        "3ds Max Biped",
        sketch(
            """Bob=~hips Bob+Pelvis=hips Bob+Spine=spine(Bob+Spine1=spine Bob+Neck=neck(
            Bob+Head=head Bob+HeadNub=crown, Bob+@+Clavicle=clavicle Bob+@+UpperArm=upper_arm
            Bob+@+Forearm=lower_arm Bob+@+Hand=hand), Bob+@+Thigh=upper_leg Bob+@+Calf=lower_leg
            Bob+@+Foot=foot Bob+@+Toe0=toe Bob+@+Toe0Nub=toe_tip)""",
            LR,
        ),
    ),
    "Rigify": (
        "Rigify",
        sketch(
            f"""root=floor DEF-spine=hips(DEF-spine.001=spine DEF-spine.002=spine
            DEF-spine.003=spine(DEF-spine.004=neck DEF-spine.005=neck/head DEF-spine.006=head,
            DEF-shoulder.@=clavicle DEF-upper_arm.@=upper_arm
            DEF-upper_arm.@.001=upper_arm/lower_arm DEF-forearm.@=lower_arm
            DEF-forearm.@.001=lower_arm/hand DEF-hand.@=hand({
                fingers(
                    "- DEF-#.01.@ DEF-#.02.@ DEF-#.03.@", "thumb f_index f_middle f_ring f_pinky"
                )
            })), DEF-pelvis.@=~hips, DEF-thigh.@=upper_leg DEF-thigh.@.001=upper_leg/lower_leg
            DEF-shin.@=lower_leg DEF-shin.@.001=lower_leg/foot DEF-foot.@=foot DEF-toe.@=toe)""",
            LR,
        ),
    ),
    "Auto-Rig Pro": (
        "Auto-Rig Pro",
        sketch(
            f"""root=floor root.x=hips(spine_01.x=spine spine_02.x=spine(neck.x=neck head.x=head,
            shoulder.@=clavicle arm_stretch.@=upper_arm(arm_twist.@=~upper_arm,
            forearm_stretch.@=lower_arm(forearm_twist.@=lower_arm/hand, hand.@=hand({
                fingers("#1_base.@ #1.@ c_#2.@ c_#3.@", LOWER)
            })))), thigh_stretch.@=upper_leg(thigh_twist.@=~upper_leg, leg_stretch.@=lower_leg(
            leg_twist.@=lower_leg/foot, foot.@=foot toes_01.@=toe)))""",
            SMALL,
        ),
    ),
    "Genesis 8": (
        "Daz",
        sketch(
            f"""hip=hips(pelvis=hips/waist @ThighBend=upper_leg @ThighTwist=upper_leg/lower_leg
            @Shin=lower_leg @Foot=foot(@Metatarsals=foot/foot/toe, @Toe=toe @BigToe=toe_tip),
            abdomenLower=spine abdomenUpper=spine chestLower=spine chestUpper=spine(neckLower=neck
            neckUpper=neck/head head=head(@Eye=eye, lowerJaw=jaw), @Collar=clavicle
            @ShldrBend=upper_arm @ShldrTwist=upper_arm/lower_arm @ForearmBend=lower_arm
            @ForearmTwist=lower_arm/hand @Hand=hand({
                fingers("@Carpal# @#1 @#2 @#3", MID)
                .replace("CarpalIndex", "Carpal1")
                .replace("CarpalMid", "Carpal2")
                .replace("CarpalRing", "Carpal3")
                .replace("CarpalPinky", "Carpal4")
            })))""",
            SMALL,
        ),
    ),
    "Genesis 9": (
        "Daz",
        sketch(
            f"""hip=hips(pelvis=hips/waist @_thigh=upper_leg(@_thightwist1=upper_leg/lower_leg,
            @_shin=lower_leg @_foot=foot @_toes=toe), spine1=spine spine2=spine spine3=spine
            spine4=spine(neck1=neck neck2=neck/head head=head @_eye=eye, @_shoulder=clavicle
            @_upperarm=upper_arm @_forearm=lower_arm(@_forearmtwist1=lower_arm/hand, @_hand=hand({
                fingers("@_#metacarpal @_#1 @_#2 @_#3", MID.lower())
            }))))""",
            SMALL,
        ),
    ),
    "VRM 1 and Godot": (
        "VRM",
        sketch(f"""Root=floor Hips=hips(Spine=spine Chest=spine UpperChest=spine(Neck=neck
            Head=head(Jaw=jaw, @Eye=eye), @Shoulder=clavicle @UpperArm=upper_arm
            @LowerArm=lower_arm @Hand=hand({
            fingers(
                "- @#Proximal @#Intermediate @#Distal", LITTLE, "- @#Metacarpal @#Proximal @#Distal"
            )
        })), @UpperLeg=upper_leg @LowerLeg=lower_leg @Foot=foot @Toes=toe)"""),
    ),
    "SMPL for Maya": (
        "SMPL",
        sketch(
            """^root=floor ^Pelvis=hips(^Spine1=spine ^Spine2=spine ^Spine3=spine(^Neck=neck
            ^Head=head, ^@_Collar=clavicle ^@_Shoulder=upper_arm ^@_Elbow=lower_arm ^@_Wrist=hand
            ^@_Hand=palm), ^@_Hip=upper_leg ^@_Knee=lower_leg ^@_Ankle=foot
            ^@_Foot=toe)""".replace("^", "m_avg_"),
            LR,
        ),
    ),
    "s&box Citizen": (
        "s&box Citizen",
        sketch(
            f"""pelvis=hips(spine_0=spine spine_1=spine spine_2=spine(neck_0=neck head=head,
            clavicle_@=clavicle arm_upper_@=upper_arm(arm_upper_@_twist1=upper_arm/lower_arm,
            arm_lower_@=lower_arm hand_@=hand(hold_@=palm, {
                fingers("finger_#_meta_@ finger_#_0_@ finger_#_1_@ finger_#_2_@", LOWER)
            }))), leg_upper_@=upper_leg leg_lower_@=lower_leg ankle_@=foot ball_@=toe)""",
            LR,
        ),
    ),
    "MikuMikuDance": (
        "MikuMikuDance",
        sketch(
            f"""全ての親=floor(センター=lower_leg/hips/hips(上半身=spine 上半身2=spine(首=neck
            頭=head @目=eye, @肩=clavicle @腕=upper_arm @腕捩=upper_arm/lower_arm @ひじ=lower_arm
            @手捩=lower_arm/hand @手首=hand({
                fingers("- @#1 @#2 @#3 @#先", "親指 人指 中指 薬指 小指", "- @#0 @#1 @#2 @#先")
            })), 下半身=hips @足=upper_leg @ひざ=lower_leg @足首=foot @つま先=toe),
            @足IK=~foot @つま先IK=~toe)""",
            ("左", "右"),
        ),
    ),
}

# Rigs that no family describes.
STRANGERS = {
    "Kinect 2": sketch("""SpineBase=hips(SpineMid=spine SpineShoulder=spine(Neck=neck Head=head,
        Shoulder@=upper_arm Elbow@=lower_arm Wrist@=hand(Hand@=palm HandTip@=fingertips,
        Thumb@=thumb_proximal)), Hip@=upper_leg Knee@=lower_leg Ankle@=foot Foot@=toe)"""),
    "Azure Kinect": sketch(
        """PELVIS=hips(SPINE_NAVEL=spine SPINE_CHEST=spine(NECK=neck HEAD=head(NOSE=chin,
        EYE_@=eye), CLAVICLE_@=clavicle SHOULDER_@=upper_arm ELBOW_@=lower_arm WRIST_@=hand(
        HAND_@=palm HANDTIP_@=fingertips, THUMB_@=thumb_proximal)), HIP_@=upper_leg
        KNEE_@=lower_leg ANKLE_@=foot FOOT_@=toe)""",
        ("LEFT", "RIGHT"),
    ),
    "Human3.6M, 17 joints": sketch(
        """Hip=hips(Spine=spine Thorax=spine(Neck=neck Head=head, @Shoulder=upper_arm
        @Elbow=lower_arm @Wrist=hand), @Hip=upper_leg @Knee=lower_leg @Foot=foot)""",
        LR,
    ),
    "Vicon Blade": sketch(
        """Root=hips(Thorax=spine(Neck=neck Head=head, @Clavicle=clavicle @Humerus=upper_arm
        @Radius=lower_arm @Hand=hand), @Femur=upper_leg @Tibia=lower_leg @Foot=foot @Toes=toe)""",
        LR,
    ),
    "Plask": sketch(
        """hips=hips(spine=spine chest=spine(neck=neck head=head, @Shoulder=clavicle
        @Arm=upper_arm @Elbow=lower_arm @Hand=hand),
        @UpLeg=upper_leg @Knee=lower_leg @Foot=foot)""",
        ("left", "right"),
    ),
    "DeepMotion": sketch(
        f"""root=floor hips_JNT=hips(spine_JNT=spine spine1_JNT=spine spine2_JNT=spine(
        neck_JNT=neck head_JNT=head, @_shoulder_JNT=clavicle @_arm_JNT=upper_arm
        @_forearm_JNT=lower_arm @_hand_JNT=hand({
            fingers("- @_hand#1_JNT @_hand#2_JNT @_hand#3_JNT")
        })), @_upleg_JNT=upper_leg @_leg_JNT=lower_leg @_foot_JNT=foot @_toebase_JNT=toe)""",
        SMALL,
    ),
    "Move.ai": sketch("""Root=hips(Spine1=spine Spine2=spine(Neck=neck Head=head,
        @_clavicle=clavicle @_shoulder=upper_arm @_shoulder_rotation=upper_arm/lower_arm
        @_elbow=lower_arm @_elbow_rotation=lower_arm/hand @_wrist=hand),
        @_hip=upper_leg @_knee=lower_leg @_ankle=foot @_toe=toe)"""),
    "Second Life": sketch(f"""mPelvis=hips(mTorso=spine mChest=spine(mNeck=neck mHead=head(
        mSkull=crown, mEye@=eye), mCollar@=clavicle mShoulder@=upper_arm mElbow@=lower_arm
        mWrist@=hand({fingers("- mHand#1@ mHand#2@ mHand#3@")})), mHip@=upper_leg mKnee@=lower_leg
        mAnkle@=foot mFoot@=toe mToe@=toe_tip)"""),
    "Roblox": sketch("""Root=floor HumanoidRootNode=~hips LowerTorso=hips(UpperTorso=spine(
        Head=head, @UpperArm=upper_arm @LowerArm=lower_arm @Hand=hand),
        @UpperLeg=upper_leg @LowerLeg=lower_leg @Foot=foot)"""),
    "Synty": sketch(
        f"""Root=floor Hips=hips(Spine_01=spine Spine_02=spine Spine_03=spine(Neck=neck Head=head(
        Eyes=eye, Eyebrows=eye/crown), Clavicle_@=clavicle Shoulder_@=upper_arm Elbow_@=lower_arm
        Hand_@=hand({fingers("- #_01_@ #_02_@ #_03_@", "Thumb IndexFinger Finger")})),
        UpperLeg_@=upper_leg LowerLeg_@=lower_leg Ankle_@=foot Ball_@=toe Toes_@=toe_tip)""",
        LR,
    ),
    "MHR": sketch(
        f"""body_world=floor root=hips(@_upleg=upper_leg(@_lowleg=lower_leg(@_foot=foot
        @_talocrural=~foot @_subtalar=foot/heel @_transversetarsal=foot/toe @_ball=toe,
        @_lowleg_twist1_proc=lower_leg/foot), @_upleg_twist0_proc=~upper_leg), c_spine0=spine
        c_spine1=spine c_spine2=spine c_spine3=spine(@_clavicle=clavicle @_uparm=upper_arm
        @_lowarm=lower_arm @_wrist_twist=~hand @_wrist=hand({
            fingers("- @_#1 @_#2 @_#3 @_#_null", LOWER)
        }), c_neck=neck c_head=head(c_jaw=jaw, @_eye=eye, c_head_null=crown)))""",
        SMALL,
    ),
    "IMVU": sketch(
        """Female03MasterRoot=floor PelvisNode=hips(@Hip=upper_leg/hips @Thigh=upper_leg
        @Calf=lower_leg @Foot=foot @Toes=toe, Spine01=spine Spine02=spine Spine03=spine(
        Neck01=neck Neck02=neck/head Head=head xTipBone33=crown, @Clavicle=clavicle
        @Shoulder=upper_arm @Bicep=upper_arm/lower_arm @Elbow=lower_arm @Wrist=lower_arm/hand
        @Hand=hand @metaCarpal03=palm))""",
        ("lf", "rt"),
    ),
    "Advanced Skeleton": sketch(
        f"""Root_M=hips(Spine1_M=spine Spine2_M=spine Chest_M=spine(Neck_M=neck
        NeckPart1_M=neck/head Head_M=head(HeadEnd_M=crown, Eye_@=eye), Scapula_@=clavicle
        Shoulder_@=upper_arm ShoulderPart1_@=upper_arm/lower_arm Elbow_@=lower_arm
        ElbowPart1_@=lower_arm/hand Wrist_@=hand({
            fingers("- #Finger1_@ #Finger2_@ #Finger3_@ #Finger4_@")
        })), Hip_@=upper_leg HipPart1_@=upper_leg/lower_leg Knee_@=lower_leg Ankle_@=foot
        Toes_@=toe ToesEnd_@=toe_tip)""",
        LR,
    ),
    "3ds Max CAT": sketch(
        f"""BaseHumanPelvis=hips(BaseHumanSpine1=spine BaseHumanSpine2=spine
        BaseHumanRibcage=spine(BaseHumanNeck1=neck BaseHumanHead=head,
        BaseHuman@ArmCollarbone=clavicle BaseHuman@Arm1=upper_arm BaseHuman@Arm2=lower_arm
        BaseHuman@ArmPalm=hand({
            fingers("- BaseHuman@ArmDigit#1 BaseHuman@ArmDigit#2 BaseHuman@ArmDigit#3", "1 2 3 4 5")
        })), BaseHuman@Leg1=upper_leg BaseHuman@Leg2=lower_leg BaseHuman@LegAnkle=foot
        BaseHuman@LegDigit11=toe)""",
        LR,
    ),
    "Skyrim": sketch(
        """NPC+Root+[Root]=floor NPC+COM+[COM+]=hips(NPC+Pelvis+[Pelv]=~hips
        NPC+@+Thigh+[@Thg]=upper_leg NPC+@+Calf+[@Clf]=lower_leg NPC+@+Foot+[@ft+]=foot
        NPC+@+Toe0+[@Toe]=toe, NPC+Spine+[Spn0]=spine NPC+Spine1+[Spn1]=spine(
        NPC+Neck+[Neck]=neck NPC+Head+[Head]=head, NPC+@+Clavicle+[@Clv]=clavicle
        NPC+@+UpperArm+[@Uar]=upper_arm NPC+@+Forearm+[@Lar]=lower_arm NPC+@+Hand+[@Hnd]=hand))""",
        LR,
    ),
    "MuJoCo humanoid": sketch(
        """pelvis=hips(torso=spine(head=head, @_upper_arm=upper_arm @_lower_arm=lower_arm
        @_hand=hand), @_thigh=upper_leg @_shin=lower_leg @_foot=foot)""",
        ("left", "right"),
    ),
    "H-Anim": sketch(
        """HumanoidRoot=hips(sacroiliac=~hips @_hip=upper_leg @_knee=lower_leg @_talocrural=foot,
        vl5=spine vt6=spine(vc7=neck skullbase=head, @_sternoclavicular=clavicle
        @_shoulder=upper_arm @_elbow=lower_arm @_radiocarpal=hand))""",
        SMALL,
    ),
    "German": sketch(
        """Becken=hips(Bauch=spine Brust=spine(Hals=neck Kopf=head, Schulter.@=clavicle
        Oberarm.@=upper_arm Unterarm.@=lower_arm Hand.@=hand), Oberschenkel.@=upper_leg
        Unterschenkel.@=lower_leg Fuß.@=foot Zehen.@=toe)""",
        LR,
    ),
    "Spanish": sketch(
        """cadera=hips(columna=spine pecho=spine(cuello=neck cabeza=head, hombro_@=clavicle
        brazo_@=upper_arm antebrazo_@=lower_arm mano_@=hand), muslo_@=upper_leg
        pierna_@=lower_leg pie_@=foot)""",
        ("izq", "der"),
    ),
    "Chinese": sketch(
        """骨盆=hips(脊椎=spine 胸=spine(脖子=neck 头=head, @锁骨=clavicle @上臂=upper_arm
        @前臂=lower_arm @手=hand), @大腿=upper_leg @小腿=lower_leg @脚=foot @脚趾=toe)""",
        ("左", "右"),
    ),
    "numbered limbs": sketch(
        """body=hips(body1=spine body2=spine(body3=neck body4=head, arm1.@=clavicle
        arm2.@=upper_arm arm3.@=lower_arm arm4.@=hand), leg1.@=upper_leg leg2.@=lower_leg
        leg3.@=foot leg4.@=toe)""",
        LR,
    ),
    "numbered arms with a hand": sketch(
        """hips=hips(spine=spine chest=spine(neck=neck head=head, arm1.@=clavicle
        arm2.@=upper_arm arm3.@=lower_arm hand.@=hand), leg1.@=upper_leg
        leg2.@=upper_leg/lower_leg leg3.@=lower_leg leg4.@=lower_leg/foot foot.@=foot)""",
        LR,
    ),
    "one word each": sketch(
        """HIPS=hips(LOWERBACK=spine UPPERBACK=spine(NECK=neck HEAD=head, @COLLARBONE=clavicle
        @UPPERARM=upper_arm @LOWERARM=lower_arm @HAND=hand), @UPPERLEG=upper_leg
        @LOWERLEG=lower_leg @FOOT=foot @TOEBASE=toe)""",
        LR,
    ),
}
