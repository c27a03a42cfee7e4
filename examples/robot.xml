<!-- A humanoid with 27 hinges, 1.24 m tall, made for this project's manual and tests. -->
<mujoco model="robot">
  <asset>
    <material name="shell" rgba="0.93 0.93 0.9 1" specular="0.3"/>
    <material name="dark" rgba="0.17 0.2 0.25 1"/>
    <material name="paint" rgba="0.96 0.5 0.16 1"/>
    <material name="lamp" rgba="0.45 0.9 1 1" emission="0.8"/>
  </asset>
  <default>
    <joint armature="0.01" damping="1"/>
    <geom type="capsule" material="shell" density="700"/>
    <default class="motor">
      <geom type="cylinder" material="dark" contype="0" conaffinity="0"/>
    </default>
    <default class="trim">
      <geom material="paint" contype="0" conaffinity="0"/>
    </default>
  </default>
  <worldbody>
    <body name="pelvis" pos="0 0 0.68">
      <freejoint/>
      <geom fromto="0 -0.04 -0.005 0 0.04 -0.005" size="0.06" material="paint"/>
      <body name="left_hip" pos="0 0.085 -0.06">
        <joint name="left_hip_pitch" axis="0 1 0" range="-150 60"/>
        <geom class="motor" fromto="0 -0.025 0 0 0.05 0" size="0.05"/>
        <body name="left_hip_ring">
          <joint name="left_hip_roll" axis="1 0 0" range="-30 100"/>
          <geom class="motor" fromto="-0.052 0 0 0.052 0 0" size="0.025"/>
          <body name="left_thigh">
            <joint name="left_hip_yaw" axis="0 0 1" range="-80 80"/>
            <geom fromto="0 0 -0.09 0 0 -0.21" size="0.05"/>
            <body name="left_shin" pos="0 0 -0.28">
              <joint name="left_knee" axis="0 1 0" range="-3 150"/>
              <geom class="motor" fromto="0 -0.044 0 0 0.044 0" size="0.04"/>
              <geom fromto="0 0 -0.065 0 0 -0.22" size="0.04"/>
              <body name="left_ankle" pos="0 0 -0.28">
                <joint name="left_ankle_pitch" axis="0 1 0" range="-55 50"/>
                <geom class="motor" fromto="0 -0.034 0 0 0.034 0" size="0.028"/>
                <body name="left_foot">
                  <joint name="left_ankle_roll" axis="1 0 0" range="-30 30"/>
                  <geom type="box" pos="0.035 0 -0.05" size="0.09 0.042 0.01" material="dark"/>
                  <geom class="trim" type="ellipsoid" pos="0.04 0 -0.036" size="0.084 0.041 0.022"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
      <body name="right_hip" pos="0 -0.085 -0.06">
        <joint name="right_hip_pitch" axis="0 1 0" range="-150 60"/>
        <geom class="motor" fromto="0 0.025 0 0 -0.05 0" size="0.05"/>
        <body name="right_hip_ring">
          <joint name="right_hip_roll" axis="1 0 0" range="-100 30"/>
          <geom class="motor" fromto="-0.052 0 0 0.052 0 0" size="0.025"/>
          <body name="right_thigh">
            <joint name="right_hip_yaw" axis="0 0 1" range="-80 80"/>
            <geom fromto="0 0 -0.09 0 0 -0.21" size="0.05"/>
            <body name="right_shin" pos="0 0 -0.28">
              <joint name="right_knee" axis="0 1 0" range="-3 150"/>
              <geom class="motor" fromto="0 -0.044 0 0 0.044 0" size="0.04"/>
              <geom fromto="0 0 -0.065 0 0 -0.22" size="0.04"/>
              <body name="right_ankle" pos="0 0 -0.28">
                <joint name="right_ankle_pitch" axis="0 1 0" range="-55 50"/>
                <geom class="motor" fromto="0 -0.034 0 0 0.034 0" size="0.028"/>
                <body name="right_foot">
                  <joint name="right_ankle_roll" axis="1 0 0" range="-30 30"/>
                  <geom type="box" pos="0.035 0 -0.05" size="0.09 0.042 0.01" material="dark"/>
                  <geom class="trim" type="ellipsoid" pos="0.04 0 -0.036" size="0.084 0.041 0.022"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
      <body name="waist" pos="0 0 0.07">
        <joint name="waist_yaw" axis="0 0 1" range="-70 70"/>
        <geom class="motor" fromto="0 0 -0.03 0 0 0" size="0.052"/>
        <body name="waist_ring">
          <joint name="waist_roll" axis="1 0 0" range="-30 30"/>
          <geom class="motor" type="sphere" pos="0 0 0.015" size="0.052"/>
          <body name="torso">
            <joint name="waist_pitch" axis="0 1 0" range="-30 55"/>
            <geom fromto="0 -0.04 0.19 0 0.04 0.19" size="0.085"/>
            <geom fromto="0 0 0.11 0 0 0.17" size="0.075"/>
            <geom class="trim" type="cylinder" fromto="0.07 0 0.19 0.088 0 0.19" size="0.026"/>
            <body name="left_shoulder" pos="0 0.175 0.225">
              <joint name="left_shoulder_pitch" axis="0 1 0" range="-200 90"/>
              <geom class="motor" fromto="0 -0.07 0 0 0 0" size="0.03"/>
              <body name="left_shoulder_ring">
                <joint name="left_shoulder_roll" axis="1 0 0" range="-30 160"/>
                <geom class="trim" type="sphere" size="0.048"/>
                <body name="left_upper_arm">
                  <joint name="left_shoulder_yaw" axis="0 0 1" range="-130 130"/>
                  <geom fromto="0 0 -0.06 0 0 -0.15" size="0.034"/>
                  <body name="left_elbow" pos="0 0 -0.2">
                    <joint name="left_elbow" axis="0 1 0" range="-145 3"/>
                    <geom class="motor" fromto="0 -0.032 0 0 0.032 0" size="0.029"/>
                    <body name="left_forearm">
                      <joint name="left_wrist_yaw" axis="0 0 1" range="-100 100"/>
                      <geom fromto="0 0 -0.05 0 0 -0.15" size="0.031"/>
                      <body name="left_hand" pos="0 0 -0.18">
                        <geom type="ellipsoid" pos="0 0 -0.04" size="0.033 0.02 0.048" material="dark"/>
                        <geom class="motor" type="capsule" fromto="0.02 0 -0.02 0.04 -0.008 -0.04" size="0.011"/>
                      </body>
                    </body>
                  </body>
                </body>
              </body>
            </body>
            <body name="right_shoulder" pos="0 -0.175 0.225">
              <joint name="right_shoulder_pitch" axis="0 1 0" range="-200 90"/>
              <geom class="motor" fromto="0 0.07 0 0 0 0" size="0.03"/>
              <body name="right_shoulder_ring">
                <joint name="right_shoulder_roll" axis="1 0 0" range="-160 30"/>
                <geom class="trim" type="sphere" size="0.048"/>
                <body name="right_upper_arm">
                  <joint name="right_shoulder_yaw" axis="0 0 1" range="-130 130"/>
                  <geom fromto="0 0 -0.06 0 0 -0.15" size="0.034"/>
                  <body name="right_elbow" pos="0 0 -0.2">
                    <joint name="right_elbow" axis="0 1 0" range="-145 3"/>
                    <geom class="motor" fromto="0 -0.032 0 0 0.032 0" size="0.029"/>
                    <body name="right_forearm">
                      <joint name="right_wrist_yaw" axis="0 0 1" range="-100 100"/>
                      <geom fromto="0 0 -0.05 0 0 -0.15" size="0.031"/>
                      <body name="right_hand" pos="0 0 -0.18">
                        <geom type="ellipsoid" pos="0 0 -0.04" size="0.033 0.02 0.048" material="dark"/>
                        <geom class="motor" type="capsule" fromto="0.02 0 -0.02 0.04 0.008 -0.04" size="0.011"/>
                      </body>
                    </body>
                  </body>
                </body>
              </body>
            </body>
            <body name="neck" pos="0 0 0.31">
              <joint name="neck_yaw" axis="0 0 1" range="-80 80"/>
              <geom class="motor" fromto="0 0 -0.04 0 0 0.02" size="0.028"/>
              <body name="head">
                <joint name="neck_pitch" axis="0 1 0" range="-40 40"/>
                <geom fromto="0.005 -0.022 0.09 0.005 0.022 0.09" size="0.085"/>
                <geom class="motor" type="capsule" fromto="0.048 -0.026 0.09 0.048 0.026 0.09" size="0.052"/>
                <geom class="trim" type="cylinder" fromto="0 -0.113 0.09 0 0.113 0.09" size="0.03"/>
                <geom class="trim" type="ellipsoid" pos="0.097 0.03 0.095" size="0.006 0.011 0.016" material="lamp"/>
                <geom class="trim" type="ellipsoid" pos="0.097 -0.03 0.095" size="0.006 0.011 0.016" material="lamp"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
